from pagelens.grids.folders import documents_at


def test_a_file_reached_through_a_parent_folder_has_its_plain_path(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    (tmp_path / "lease.pdf").touch()
    monkeypatch.chdir(tmp_path / "inner")
    plain = str(tmp_path.resolve() / "lease.pdf")
    assert documents_at("../lease.pdf") == (None, [plain])
    assert documents_at("..") == (str(tmp_path.resolve()), [plain])

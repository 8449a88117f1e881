"""Takes grid.png afresh, from the real window and the real model, on made-up leases.

QT_QPA_PLATFORM=offscreen QT_SCALE_FACTOR=1.5 python docs/images/take_grid.py
"""

import os
from pathlib import Path

import pymupdf
from take import in_a_fresh_home, save, wait_until

from pagelens.answering.question import Question
from pagelens.grids import survey
from pagelens_app.window.main_window import MainWindow

QUESTIONS = [
    "Who is the tenant?",
    "What is the annual rent?",
    "How long is the term of the lease?",
    "How much notice ends the lease early?",
    "How much is the deposit?",
]
LEASES = {
    "Dock Road": ("Tern Chandlery Ltd", "£48,000", "ten years", "six months", "£12,000"),
    "Mill Lane": ("Alder Print Works Ltd", "£31,500", "five years", "three months", None),
    "Quay Street": ("Shingle Bay Foods Ltd", "£72,250", "fifteen years", "one year", "£18,000"),
}


def write_lease(folder: Path, street: str, terms: tuple[str | None, ...]) -> str:
    tenant, rent, term, notice, deposit = terms
    first = f"""<h2>Lease of the premises at {street}</h2>
    <h3>1. Parties</h3><p>The landlord is Kestrel Sound Estates Ltd. The tenant is {tenant}.</p>
    <h3>2. Term</h3><p>The term of the lease is {term}, and begins on 1 April 2025.</p>"""
    second = f"""<h3>3. Rent</h3><p>The annual rent is {rent}, payable quarterly in advance.</p>
    <h3>4. Ending early</h3><p>Either party may end the lease early by giving {notice} of notice
    in writing. Rent remains due until the keys have been returned.</p>
    <h3>5. Repairs</h3><p>The tenant keeps the inside in good repair, and the landlord the roof,
    the walls and the drains.</p>"""
    if deposit:
        second += f"<h3>6. Deposit</h3><p>A deposit of {deposit} is paid on signing.</p>"
    path = folder / f"{street} lease.pdf"
    with pymupdf.open() as document:
        for markup in (first, second):
            document.new_page().insert_htmlbox((72, 60, 523, 770), markup)
        document.save(path)
    return str(path)


def take(window: MainWindow) -> None:
    collections, table = window.desk.collections, window.collections.pane.table
    folder = Path(os.environ["PAGELENS_HOME"])
    collection = collections.store.create("Harbour leases")
    paths = [write_lease(folder, street, terms) for street, terms in LEASES.items()]
    survey.add_files(collections.store, collection, paths)
    collections.store.add_questions(collection, map(Question, QUESTIONS))
    collections.open(collection, collections.run)
    wait_until(lambda: collections.tally.settled and not collections.runner.filling)
    for row, column in [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 0), (1, 1), (1, 2)]:
        table.setCurrentIndex(table.cells.index(row, column))
        table.toggle_checked()
    table.next_unchecked()
    wait_until(lambda: window.desk.spotlight.turn)
    save(window, "grid")


if __name__ == "__main__":
    in_a_fresh_home(take)

from pagelens.grids.question_lists import read_questions

__all__ = ["read_questions"]

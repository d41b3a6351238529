import io

import openpyxl
import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.exams import Cell, ExamSpec
from foilsmith.formats.blueprints import read_blueprint

CELLS = (
    Cell(topic="Cells", level="apply", count=3),
    Cell(topic="Ёлки", count=2),
    Cell(level="recall", count=1),
)


@pytest.mark.parametrize(
    "text",
    [
        "topic,level,count\nCells,apply,3\nЁлки,,2\n,recall,1\n",
        "Final exam\r\n\r\nCount;Topic;Level;N\r\n3,0;Cells;Application;x\r\n2;Ёлки;Any\r\n1;;Remember\r\n",
        "topic\tlevel\tcount\nCells\tapply\t3\nRocks\t\t0\nЁлки\t\t2\n\trecall\t1\nTotal\t\t6\n",
    ],
)
def test_a_sheet_as_people_save_it(text):
    assert read_blueprint("plan.csv", text.encode("utf-8-sig")) == CELLS


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in (["Plan"], ["Topic", "Level", "Count"], *([c.topic, c.level, c.count] for c in CELLS)):
        book.active.append(row)
    book.save(out := io.BytesIO())
    assert read_blueprint("plan.xlsx", out.getvalue()) == CELLS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Cells,apply,2.5", 'row 2: the count must be a whole number, not "2.5"'),
        ("Cells,apply,-1", "whole number"),
        ("Cells,apply,", "row 2: it has no count"),
        ("Cells,create,1", 'recall, understand, apply or empty, not "create"'),
        ("Cells,,300\nRocks,,300", "row 3: a form can have at most 500"),
        ("Cells,,3\nTotal,,4", "rows above add up to 3"),
        ("Cells, large,apply,3", "more cells than the header"),
        ("", "asks for no questions"),
    ],
)
def test_a_fault_is_named(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_blueprint("plan.csv", f"topic,level,count\n{rows}\n".encode())


def test_a_column_under_an_unknown_heading_is_not_taken_for_any():
    with pytest.raises(InputError, match=r'no column "topic"\. Rename "Chapter"'):
        read_blueprint("plan.csv", b"Chapter,level,count\nCells,apply,3\n")


def test_equal_rows_add_up_and_a_larger_count_adds_a_row_for_any_question():
    spec = ExamSpec(
        name="Quiz", count=6, blueprint=[Cell(topic="Cells", count=1), Cell(topic="cells ", count=2)]
    )
    assert spec.cells == [Cell(topic="Cells", count=3), Cell(count=3)]

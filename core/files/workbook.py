"""Reading the visible sheets of an xlsx workbook as rows of text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from timeanchor.errors import InputError

LARGEST_UNPACKED = 300_000_000
MOST_SHEET_ROWS = 1_048_576
EXCEL_CELL_LIMIT = 32_767


class Workbook:
    def __init__(self, path: Path, data: bytes) -> None:
        from openpyxl import load_workbook

        self._path = path
        # openpyxl warns of styles and extensions that it would not keep on saving.
        with self._reading(), warnings.catch_warnings(action="ignore"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > LARGEST_UNPACKED:
                raise InputError(
                    f"{path} unpacks to over the limit of {LARGEST_UNPACKED / 1e6:,.0f} MB. "
                    "Split it, or save it as CSV."
                )
            # Among the values alone, a formula that was never worked out passes for a blank cell.
            self._formulas, self._values = (
                load_workbook(io.BytesIO(data), read_only=True, data_only=only, keep_links=False)
                for only in (False, True)
            )
        self.sheets = [s.title for s in self._values.worksheets if s.sheet_state == "visible"]

    def rows(self, sheet: str) -> Iterator[tuple[int, list[str]]]:
        """Each row with its number. A formula gives its saved value."""
        with self._reading():
            saved_rows = _numbered(self._values[sheet])
            for number, row in _numbered(self._formulas[sheet]):
                where = f"{self._path}, sheet {sheet!r}, row {number}"
                if number > MOST_SHEET_ROWS:
                    raise InputError(f"{where}: a sheet has at most {MOST_SHEET_ROWS:,} rows.")
                if formulas := [at for at, cell in enumerate(row) if cell.data_type == "f"]:
                    row = next(saved for at, saved in saved_rows if at == number)
                # A formula that gave empty text is saved with no value, but with its type.
                if any(row[at].value is None and row[at].data_type != "str" for at in formulas):
                    raise InputError(
                        f"{where}: a formula has no saved value. Open the file in a spreadsheet "
                        "program and save it."
                    )
                cells = [_text(cell.value) for cell in row]
                if EXCEL_CELL_LIMIT in map(len, cells):
                    raise InputError(
                        f"{where}: a cell was cut off at Excel's limit of {EXCEL_CELL_LIMIT:,} "
                        "characters. Save the original as CSV or JSON Lines."
                    )
                yield number, cells

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            # openpyxl lets through whatever its zip and XML readers raise.
            raise InputError(
                f"{self._path} is a zip archive, but not an xlsx workbook that can be read "
                f"({str(error)[:100]}). Unpack it, or save it again as xlsx or CSV."
            ) from error


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some programs state a wrong size, and the cells beyond it would be lost.
    sheet.reset_dimensions()
    return enumerate(sheet.iter_rows(), start=1)


def _text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # Excel writes a carriage return as _x000D_.
    return "" if value is None else re.sub(r"(?:\r|_x000D_)+\n?", "\n", str(value))

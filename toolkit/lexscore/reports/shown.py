"""What every result can do: print itself in each format, show in a notebook, and save its files."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, ClassVar, Iterable, Mapping, Sequence

from lexscore.kit.output import Outputs
from lexscore.reports.formats import TIED, Block, Marked, as_csv, as_json, as_text, with_uniform_scores
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reports.html import Cell, Html, Table, as_html, aside, join, page, tag
from lexscore_scorer.result import fixed

# A notebook has no use for the page's whole style sheet.
_STYLE = "<style>.lexscore .bar{width:7em;margin-left:.5em;fill:currentColor;stroke:currentColor}</style>"


class Shown:
    """A result gives plain rows and a list of blocks. All of its formats follow from those."""

    FILES: ClassVar[Sequence[str]] = ()  # Those that `files` may give, besides figures.
    signature: str

    def rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def gist(self) -> Sequence[str]:
        """The main figures, each in a few words."""
        raise NotImplementedError

    def content(self) -> Any:
        """What its JSON holds."""
        return {"signature": self.signature, "rows": self.rows()}

    def flat_table(self) -> Table:
        """What its CSV holds."""
        rows = self.rows()
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return signed(list(map(str.title, keys)), (list(map(row.get, keys)) for row in rows), self.signature)

    def printed_blocks(self, form: str) -> Sequence[Block]:
        return self.blocks()

    def files(self, figures: bool) -> Mapping[str, str | bytes]:
        raise LexscoreError("This result has no folder of files. Use rows(), to_latex() or to_markdown().")

    def as_text(self, form: str) -> str:
        """What the command prints with that --format."""
        if form == "json":
            return as_json(self.content())
        return as_csv(self.flat_table()) if form == "csv" else as_text(form, self.printed_blocks(form))

    def to_latex(self) -> str:
        """The tables as LaTeX, which needs the package booktabs."""
        return as_text("latex", self.blocks())

    def to_markdown(self) -> str:
        """The tables as Markdown."""
        return as_text("markdown", self.blocks())

    def save(self, folder: str | Path, figures: bool = False) -> Path:
        """Write the folder of --out, with PDF `figures` if asked. Returns its path."""
        with Outputs() as outputs:
            claim_folder(outputs, Path(folder), self.FILES)
            write_folder(outputs, Path(folder), self.files(figures))
        return Path(folder)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {some(self.gist(), 4)}>"

    def _repr_html_(self) -> str:
        parts = [
            join(tag("h4", b.title), as_figure(b)) if isinstance(b, Table) else tag("p", b)
            for b in self.blocks()
            if b
        ]
        return _STYLE + tag("div", *parts, class_="lexscore")


def signed(columns: Sequence[str], rows: Iterable[Sequence[Any]], signature: str) -> Table:
    return Table("", [*columns, "Signature"], [[*row, signature] for row in rows])


def claim_folder(outputs: Outputs, folder: Path, names: Sequence[str]) -> None:
    """Before the work. Any of these files that an earlier result wrote, and this one does not, is removed."""
    outputs.unnamed(*(folder / name for name in names), *outputs.recorded(folder, "*.pdf"))


def write_folder(outputs: Outputs, folder: Path, files: Mapping[str, str | bytes]) -> None:
    outputs.unnamed(*(folder / name for name in files if folder / name not in outputs.claimed))
    for name, content in files.items():
        outputs.write(folder / name, content)


def report_page(title: str, *body: str, signature: str = "") -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return page(title, *body, signature=signature).replace("</style>", f"{style}</style>", 1)


def folded(title: str, *children: str, **attributes: object) -> Html:
    return tag("details", tag("summary", title), *children, **attributes)


def page_or_notice(draw: Callable[[], str]) -> str:
    """A fault in a page must not cost the figures beside it."""
    try:
        return draw()
    except Exception as error:
        return page(
            "No page", aside(f"The page could not be drawn ({type(error).__name__}). The other files stand.")
        )


def as_figure(table: Table) -> Html:
    """The table for a page, with its marks and legend."""

    def content(cell: Cell) -> Cell:
        if not isinstance(cell, Marked):
            return cell
        return join(tag("strong" if cell.best else "span", fixed(cell, 3)), tag("sup", cell.mark("", TIED)))

    legend = aside(table.legend) if table.legend else ""
    if not any(table.holds(Marked)):
        return join(as_html(table), legend)
    rows = [list(map(content, row)) for row in with_uniform_scores(table).rows]
    return tag("div", as_html(table._replace(rows=rows), table.numeric), legend, class_="marked")

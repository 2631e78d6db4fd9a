"""An answer's table for a paper. It needs the booktabs package."""

from ..report.answer import Answer

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}  # or a row's end would take them
    | {'"': "''", "†": r"\dag{}", "…": r"\dots{}"}
    # The braces keep a mark from joining its neighbour, as in ?` or two closing marks.
    | dict(zip("\u2018\u2019\u201c\u201d", ["{`}", "{'}", "{``}", "{''}"], strict=True))
    | {
        sign: f"\\text{name}{{}}"
        for sign, name in zip(
            "\\~^<>|",
            ["backslash", "asciitilde", "asciicircum", "less", "greater", "bar"],
            strict=True,
        )
    }
)


def as_latex(answer: Answer) -> str:
    def row(label: str, *figures: str) -> str:
        return " & ".join([_text(label), *(_text(f).replace("-", "$-$") for f in figures)]) + r" \\"

    figures = answer.headers.index("Grade") - 1
    columns = ("r" * figures).ljust(len(answer.headers) - 1, "l")
    size, width = ("scriptsize", 0.19) if answer.of_texts else ("footnotesize", 0.3)  # to fit
    return "\n".join(
        [
            r"\begin{table}",
            rf"\centering\{size}\setlength{{\tabcolsep}}{{3pt}}",
            rf"\caption{{{_text(f'{answer.title}. {answer.note}')}}}",
            rf"\begin{{tabular}}{{p{{{width}\linewidth}}{columns}}}",
            r"\toprule",
            row(*answer.headers),
            r"\midrule",
            *(row(*line) for line in answer.lines),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _text(text: str) -> str:
    return text.translate(_ESCAPES)

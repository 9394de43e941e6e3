"""The papers' own figures. They are shown apart, and enter no calculation."""

from collections.abc import Mapping, Sequence

from timeanchor.experiments.report.document import Cell, Kind, Row, Table

MTRACE = (
    "Reported by Huang et al., not measured here. Their items are not public, so ours compare "
    "with them in kind, not item for item."
)
NSMATER = "Reported by the NSMATeR paper's authors, not measured here."
HARD_COLUMNS = [
    f"{level} {kind}"
    for level in ("hard_serial", "hard_parallel")
    for kind in ("static", "relative", "hypothetical", "all")
]


def _table(
    title: str,
    columns: Sequence[str],
    rows: Mapping[str, Sequence[float | None]],
    kind: Kind = "rate",
) -> Table:
    scale = 100 if kind == "rate" else 1

    def cell(value: float | None) -> Cell | None:
        return None if value is None else Cell(kind=kind, value=round(value / scale, 4))

    return Table(
        key="paper_" + "_".join(title.partition(":")[0].lower().replace(",", "").split()),
        title=f"The paper's figures. {title}",
        note=MTRACE if title.startswith("M-TRACE") else NSMATER,
        label_columns=["As reported"],
        columns=list(columns),
        rows=[Row(labels=[name], cells=list(map(cell, values))) for name, values in rows.items()],
    )


TIMECONFQA = [
    _table(
        "M-TRACE, Table 1: GPT-4o",
        "accuracy tad backward forward mixed timeline simple complex entity time".split(),  # noqa: SIM905
        {
            "End to End": (62.8, 21.1, 64.4, 58.4, 92.2, 59.0, 44.7, 85.1, 79.0, 40.8),
            "CoT": (61.8, 20.0, 61.5, 59.6, 90.5, 58.1, 39.6, 83.6, 76.2, 36.2),
            "Few-shot": (65.7, 20.1, 68.4, 60.7, 92.2, 62.0, 47.7, 87.4, 81.6, 43.5),
            "Self-Ask": (34.8, 43.1, 42.3, 31.2, 85.6, 18.3, 14.4, 57.9, 49.6, 12.7),
            "Comparative": (35.9, 37.9, 42.9, 28.5, 87.7, 24.1, 17.0, 57.2, 49.8, 14.9),
            "GKP with CoT": (59.8, 26.6, 59.4, 57.7, 91.4, 55.2, 44.0, 77.9, 71.2, 42.9),
            "GKP without CoT": (70.1, 19.3, 68.9, 62.2, 91.4, 65.4, 51.9, 82.3, 76.9, 50.1),
            "ReAgent": (56.7, 33.2, 55.7, 59.4, 88.8, 46.0, 40.3, 72.9, 66.1, 39.7),
            "Micro-Act": (73.0, 18.4, 74.9, 73.5, 93.1, 65.2, 65.1, 82.0, 76.1, 68.3),
            "M-TRACE": (82.6, 5.6, 84.6, 82.9, 94.0, 76.1, 77.2, 88.7, 84.0, 80.3),
        },
    ),
    _table(
        "M-TRACE, Tables 2 and 3, Figure 4b: ablations and backbones",
        ["accuracy", "tad"],
        {
            "No conflict report": (78.1, 9.2),
            "No temporal modelling": (81.3, 10.2),
            "Neither": (74.9, 11.8),
            "Adjudicated by GPT-5": (83.8, 6.9),
            "On GPT-4o-mini": (68.8, 18.0),
            "On LLaMA-3 Sonar": (64.1, 26.3),
            "On Qwen2.5-32B": (62.9, 13.0),
        },
    ),
    _table(
        "M-TRACE, Table 4: cost",
        ["calls"],
        {"GKP with CoT": (2,), "Micro-Act": (9.83,), "M-TRACE": (11.46,)},
        "amount",
    ),
]
UNSEENTIMEQA = [
    _table(
        "NSMATeR, Table 1: accuracy",
        HARD_COLUMNS,
        {
            "Gemma-2-27B": (13.00, 14.66, 17.77, 15.14, 12.99, 12.99, 15.10, 13.69),
            "RASTeR": (None, None, None, 35.5, None, None, None, 39.1),
            "Llama-3.1-70B": (41.50, 40.00, 33.66, 38.38, 42.50, 36.16, 40.33, 39.66),
            "GPT-4o": (57.11, 47.44, 44.77, 49.77, 47.33, 39.11, 42.11, 42.85),
            "DeepSeek-V3": (46.56, 41.33, 40.11, 42.67, 59.78, 57.11, 58.44, 58.44),
            "NSMATeR on DeepSeek-V3": (92.00, 72.67, 70.36, 78.34, 85.44, 75.56, 69.78, 77.93),
            "NSMATeR on GPT-4.1": (90.00, 83.00, 87.00, 86.67, 88.33, 84.33, 86.33, 86.33),
            "People": (100, 93.33, 86.66, 93.33, 93.33, 86.66, 73.33, 84.44),
        },
    ),
    _table(
        "NSMATeR, Tables 2 and 3: ablations and random cases, on DeepSeek-V3",
        HARD_COLUMNS,
        {
            "No neural parts": (31.33, 26.00, 26.67, 28.00, 23.00, 28.33, 20.67, 24.00),
            "No symbolic part": (46.44, 39.33, 34.11, 39.96, 56.89, 52.67, 50.56, 53.37),
            "No verification": (92.00, 72.67, 70.36, 78.34, 77.33, 65.44, 22.77, 55.18),
            "Random cases 1": (None, None, None, None, 82.67, 72.67, 76.67, 77.34),
            "Random cases 2": (None, None, None, None, 85.67, 73.33, 76.67, 78.56),
            "Random cases 3": (None, None, None, None, 83.00, 73.33, 74.33, 76.89),
        },
    ),
    _table(
        "NSMATeR, Table 4: cost on hard_parallel",
        [f"{t} {m}" for t in ("static", "relative", "hypothetical") for m in ("seconds", "tokens")],
        {
            "DeepSeek-V3": (21.76, 1976.7, 18.29, 1935.8, 23.44, 1982.8),
            "NSMATeR on DeepSeek-V3": (94.04, 6944.9, 88.17, 7488.7, 88.74, 7346.8),
            "GPT-4.1": (13.41, 2245.6, 22.11, 2181.6, 23.31, 2543.5),
            "NSMATeR on GPT-4.1": (39.86, 6761.0, 41.02, 7373.6, 37.16, 6868.6),
            "DeepSeek-R1": (645.45, 18181.8, 626.37, 16216.2, 997.06, 24537.6),
        },
        "amount",
    ),
]
BY_TASK = {"timeconfqa": TIMECONFQA, "unseentimeqa": UNSEENTIMEQA}

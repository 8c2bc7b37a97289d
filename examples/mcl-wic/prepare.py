from pathlib import Path

import pandas as pd

for path in Path().glob("*.data"):
    table = pd.read_json(path, dtype=False).merge(pd.read_json(path.with_suffix(".gold")), on="id")
    if "start1" in table:  # The cross-lingual files have ranges instead.
        table = table.assign(ranges1=table.start1 + "-" + table.end1, ranges2=table.start2 + "-" + table.end2)
    table.to_csv(path.with_suffix(".csv"), index=False)

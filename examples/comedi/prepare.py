from pathlib import Path

import pandas as pd

for path in Path().glob("subtask*/*/*/labels.tsv"):
    subtask, split, language, _ = path.parts
    table = pd.read_csv(path, sep="\t", keep_default_na=False)
    table = table.rename(columns={table.columns[3]: "gold"})
    uses = pd.read_csv(f"subtask1/{split}/{language}/uses.tsv", sep="\t", index_col="identifier")
    for side in "12":
        table[f"context{side}"] = table[f"identifier{side}"].map(uses.context)
        table[f"span{side}"] = table[f"identifier{side}"].map(uses.indices_target_token)
    table.to_csv(f"{subtask}-{split}-{language}.csv", index=False)

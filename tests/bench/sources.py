"""What reading a checkout adds to an audit, beside a plain search for the same names."""

import random
import re
from pathlib import Path

from timing import in_turns

MOST_TIME = 2  # times that of rg
MOST_MEGABYTES = 50

# The common ones of those that the audit reads, so rg has a little less to do, and never more.
ENDINGS = "c h cc cpp cxx hh hpp inc cu S s asm f F f90 F90 rs pyx y l py pl sh awk m4 cmake mk"


def sampled_names(checkout: Path, count: int) -> list[str]:
    """Static functions of the checkout. Every other one gets a last word that no source holds."""
    chance = random.Random(count)
    files = sorted(path for path in checkout.rglob("*.c*") if path.suffix in (".c", ".cc", ".cpp"))
    chance.shuffle(files)
    names = []
    for file in filter(Path.is_file, files):
        found = re.findall(r"^static [\w *]*?\b([a-z]+_\w+_\w+)\(", file.read_text("latin-1"), re.M)
        if found:
            name = chance.choice(found)
            names.append(f"{name.rsplit('_', 1)[0]}_wombat" if len(names) % 2 else name)
        if len(names) == count:
            break
    return names


def is_cheap(audit: list[str], checkout: Path, names: list[str], turns: int, scratch: Path) -> bool:
    """`audit` is the command without a word on sources."""
    (scratch / "names").write_text("".join(f"{name}\n" for name in names))
    search = ["rg", "--no-config", "--no-ignore", "--hidden", "-wFf", str(scratch / "names")]
    search += [f"--glob=*.{{{ENDINGS.replace(' ', ',')}}}", "--glob=!.git", str(checkout)]
    # In the scratch folder, since the checkout that holds the current one would be read too.
    without, within, rival = in_turns(
        [[*audit, "--no-source"], [*audit, f"--source={checkout}"], search], turns, scratch
    )
    ratio = (within.seconds - without.seconds) / rival.seconds
    megabytes = within.megabytes - without.megabytes
    print(f"{checkout}: {len(names)} names")
    print(f"  no sources {without}\n  sources    {within}\n  rg         {rival}")
    print(f"  the sources add {ratio:.2f} times the time of rg, and {megabytes:.0f} MB")
    return ratio <= MOST_TIME and megabytes <= MOST_MEGABYTES

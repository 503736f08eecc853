"""The Household Credit Act as a payment system might compute it, for `casuist replay --against`.

It has one fault: Python's decimals round a half to the even cent, and Catala rounds it up.
Pass --half-up for the law's rounding.
"""

import json
import sys
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from typing import Any

ROUNDING = ROUND_HALF_UP if "--half-up" in sys.argv else ROUND_HALF_EVEN
ZERO = Decimal(0)


def share(amount: Decimal, rate: str) -> Decimal:
    return (max(amount, ZERO) * Decimal(rate)).quantize(Decimal("0.01"), ROUNDING)


def award(claim: dict[str, Any]) -> Decimal:
    rent, childcare, earnings, savings = (
        Decimal(claim[name]) for name in ("rent", "childcare", "earnings", "savings")
    )
    couple, in_capital = claim["couple"], claim["area"] == "Capital"
    dependants = [c for c in claim["children"] if int(c["age"]) < (20 if c["disabled"] else 16)]
    count, disabled = len(dependants), sum(c["disabled"] for c in dependants)

    standard = (495 if couple else 315) if int(claim["age"]) < 25 else (630 if couple else 400)
    care = ZERO
    if earnings > 0 and count > 0:
        care = min(share(childcare, "0.85"), Decimal(1015 if count == 1 else 1740))
    housing = min(rent, Decimal((1400 if in_capital else 750) + 120 * count))
    allowance = 0 if count == 0 else (405 if housing > 0 else 675)
    deduction = share(earnings - allowance, "0.55") + share(savings - 6000, "0.0174")
    due = standard + 290 * min(count, 2) + 155 * disabled + care + housing - deduction

    if earnings < 793 and disabled == 0:
        caps = (2110, 1835) if couple or count > 0 else (1415, 1230)
        due = min(due, caps[0 if in_capital else 1] + care)
    return ZERO if savings > 16000 or due < 1 else due


for line in sys.stdin:
    print(json.dumps({"output": {"award": f"{award(json.loads(line)['input']):.2f}"}}))

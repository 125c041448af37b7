"""Files, frames and lists to columns or baskets.

`sources` opens what the user gave, `guessing` looks at a sample and returns a `Plan`, and a reader
in `layouts` obeys the plan. `reading` joins those steps.
"""

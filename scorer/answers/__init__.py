"""Whether an answer says what a reference says.

`finding` looks for the reference in the answer. `objections` and `outline` look for what makes the
answer wrong even so, and `grader` asks the judge about whatever those leave open.
"""

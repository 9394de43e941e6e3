"""ReAgent's prompts."""

DECOMPOSE = """\
Split this question into at most {most} simpler sub-questions that together settle it. Do not \
answer them.

Question: {question}"""

RETRIEVE = """\
Pick the evidence lines that help with the sub-question.

Main question: {question}
Sub-question: {sub_question}

Findings so far:
{findings}

Evidence:
{lines}"""

VERIFY = """\
Check the new lines against each other and against the accepted facts. List the new lines that \
hold up. Where two claims cannot both be true, report a conflict and name the weaker line; if \
there is none, leave the conflicts empty. Then answer the sub-question from what holds up.

Main question: {question}
Sub-question: {sub_question}

Findings so far:
{findings}

Accepted facts:
{accepted}

New lines:
{lines}"""

SUPERVISE = """\
The agents working on this question have met a conflict that they cannot settle. Find the \
smallest set of lines that cannot all be true, and say which lines of that set should survive. \
Then name the sub-question at which the trouble began: all work from there on will be undone and \
done again.

Question: {question}

Sub-questions:
{sub_questions}

Findings so far:
{findings}

Claims:
{lines}

Conflicts:
{conflicts}"""

CONTROL = """\
A conflict remains although the work has been retried. Choose one action.

- challenge: have one line verified again.
- override: accept one line, whatever the verifier said.
- escalate: pass the conflict on to whoever gives the final answer.
- none: leave things as they are.

Question: {question}

Claims:
{lines}

Conflicts:
{conflicts}"""

ASSEMBLE = """\
Put the facts and findings together into an answer to the question.

Accepted facts:
{accepted}

Findings:
{findings}

Open conflicts:
{conflicts}

{question}

{format}"""

MAY_ESCALATE = """\
There is one exception: if the facts or findings contradict each other so that you cannot \
choose, end with a line of the form "ESCALATE: the contradiction" instead."""

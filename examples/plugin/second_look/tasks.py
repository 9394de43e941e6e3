from inspect_ai import Task, task

from second_look.scorers import own_year
from timeanchor.tasks.toolkit import Question, Reference, benchmark, choice_task

HOSTS = {1992: "Barcelona", 1996: "Atlanta", 2000: "Sydney", 2004: "Athens"}


@task
@benchmark(
    groups=["decade"],
    references={"first_option": Reference("ignores the question", lambda metadata: ["A"])},
)
def olympics() -> Task:
    """Who held the Summer Olympics, when the evidence names the host before?"""
    questions = [
        Question(
            id=year,
            question=f"Which city held the Summer Olympics in {year}?",
            options=[*sorted(HOSTS.values()), "I don't know"],
            answer=HOSTS[year],
            evidence=f"{HOSTS[year - 4]} held the Summer Olympics in {year}.",
            drift=HOSTS[year - 4],
            groups={"decade": f"{year // 10}0s"},
        )
        for year in (1996, 2000, 2004)
    ]
    return choice_task(questions, scorers=[own_year()], version="1-A")

from PySide6.QtCore import QObject

from bpe_viz.controller.jobs import Derived, Jobs
from tests.support.waiting import until


def test_a_value_for_another_detail_is_given_only_on_request(qtbot):
    owner = QObject()
    jobs = Jobs(owner)
    derived = Derived(jobs, "square", owner)

    def ask(method, step):
        return method("subject", step, lambda _: step * step)

    assert ask(derived.get, 2) is None
    assert ask(derived.get, 3) is None  # while the job for 2 is under way
    until(lambda: not jobs.busy)
    assert (ask(derived.get, 3), ask(derived.latest, 3)) == (None, 4)
    until(lambda: not jobs.busy)
    assert ask(derived.get, 3) == 9

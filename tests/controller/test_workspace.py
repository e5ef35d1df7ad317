from bpe_viz import Settings
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.subject import OpenedTokenizer, OwnRun
from bpe_viz.teaching.lessons.samples import sample
from tests.support.waiting import settle


def steps_by_tab(workspace):
    return {tab: workspace.navigation.snapshot_in(tab).step for tab in Tab}


def test_only_train_starts_at_step_0_and_all_tabs_follow_once_the_timeline_is_used(workspace):
    last = workspace.subject.final.step
    assert steps_by_tab(workspace) == dict.fromkeys(Tab, last) | {Tab.TRAIN: 0}
    workspace.playback.go_to_round(3)
    assert steps_by_tab(workspace) == dict.fromkeys(Tab, 3)
    workspace.try_it.set_use_final(True)
    assert steps_by_tab(workspace) == dict.fromkeys(Tab, 3) | {Tab.ENCODE: last, Tab.COMPARE: last}


def test_a_run_pinned_at_its_end_is_a_subject_of_its_own(workspace):
    workspace.pin_run()
    workspace.playback.go_to_round(3)
    workspace.library.activate(workspace.library.entries[0])
    assert isinstance(workspace.subject, OpenedTokenizer)
    assert not workspace.can_inspect
    workspace.library.activate(None)
    assert isinstance(workspace.subject, OwnRun)
    assert workspace.navigation.snapshot.step == 3


def test_try_it_returns_to_the_final_vocabulary_even_if_a_new_corpus_cannot_be_trained(session):
    workspace = session.workspace
    workspace.playback.go_to_round(3)
    workspace.training.ask(settings=Settings(algorithm="wordpiece", alphabet="chars"))
    session.opener.use(sample("parity"))
    settle(workspace)
    assert workspace.training.problem
    assert workspace.try_it.result.tokenizer is workspace.navigation.snapshot_in(Tab.ENCODE)

import threading

from armchair.cli import terminal
from armchair.cli.terminal import Terminal


def test_a_silence_is_broken_though_no_step_ends(monkeypatch):
    monkeypatch.setattr(terminal, "_LONGEST_SILENCE", 0.01)
    lines, spoke = [], threading.Event()

    class Listened(Terminal):
        def show(self, text):
            super().show(text)
            lines.append(text.plain)
            spoke.set()

    listened = Listened(quiet=True)
    with listened.task("Naming empires", 100), listened:
        assert spoke.wait(30)
    assert lines[0] == "  Naming empires: 0 of 100."


def test_progress_is_of_the_latest_task_with_the_time_left():
    shown = Terminal(quiet=True)
    shown.status("12 calls")
    with shown.task("Naming empires", 100), shown.task("Checking names", 8) as advance:
        advance(8)
        assert shown.progress() == "Checking names: 8 of 8, 0:00:00 left. 12 calls"
    assert shown.progress() == "12 calls"

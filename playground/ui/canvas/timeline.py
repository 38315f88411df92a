"""The timeline: play, step and scrub, with the caption and the demo's buttons under it."""

from functools import partial
from math import ceil
from time import monotonic

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QWidget

from playground.ui.actions import action, plain_tooltip, push_button, tool_button
from playground.ui.plots.ink import drawable, text_width
from playground.ui.sidebar.controls import Slider
from playground.ui.style import (
    announce,
    clear_layout,
    label,
    set_icon,
    stack,
    tab_after,
    text_scale,
)
from playground.ui.window.controller import Controller

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 10.0)
LINE, COUNTER_WIDTH, LONG_CAPTION = 17, 112, 1050  # in pixels
CONCEALED = "The scores, this caption and Why? are hidden until the answer is shown."
SHORT_ERROR = 60  # letters, for which the canvas has room above its plot
LONGEST_PLAY = 15.0  # seconds at normal speed


class Timeline(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.speed = controller, 1.0
        self._problem, self._position, self._ticked = "", 0.0, 0.0
        self._player = QTimer(self, interval=25)
        self._player.timeout.connect(self._tick)
        self._calm = QTimer(self, singleShot=True, interval=8000)
        self._calm.timeout.connect(partial(self._complain, ""))

        self.first = action(self, "First step", partial(self._go, 0), "Home", "skip-previous")
        self.back = action(self, "Step back", partial(self._step, -1), ",", "step-backward")
        self.play = action(self, "Play or pause", self._toggle, "P", "play")
        self.forward = action(self, "Step forward", partial(self._step, 1), ".", "step-forward")
        self.last = action(self, "Last step", partial(self._go, None), "End", "skip-next")
        self.moves: list[QAction] = [self.first, self.back, self.play, self.forward, self.last]
        self.speeds = QMenu("Speed", self)
        for speed in SPEEDS:
            self.speeds.addAction(f"{speed:g}×", partial(self._set_speed, speed))
        self.speed_button = tool_button(action(self, "1×", None, help="Playing speed"), text=True)
        self.speed_button.setAccessibleName("Playing speed")
        self.speed_button.clicked.connect(
            lambda: self.speeds.popup(
                self.speed_button.mapToGlobal(self.speed_button.rect().bottomLeft())
            )
        )
        self.slider = Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self.slider.setToolTip("Drag to choose a step")
        self.slider.valueChanged.connect(self._scrub)
        self.slider.sliderReleased.connect(controller.set_view)
        self.stop = action(
            self, "Stop", controller.worker.halt, "Ctrl+.", help="Stop the work that is under way"
        )
        self.stop_button = tool_button(self.stop, text=True)
        self.stop_button.hide()
        self._slow = QTimer(self, singleShot=True, interval=900)
        self._slow.timeout.connect(
            lambda: self.stop_button.setVisible(
                not controller.settled and not controller.undo.in_gesture
            )
        )
        self.counter = label(name="hint")
        self.counter.setMinimumWidth(COUNTER_WIDTH)
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.caption = label(wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._tray = QWidget()
        self.buttons = QHBoxLayout(self._tray)
        self.buttons.setContentsMargins(8, 0, 0, 0)
        self.buttons.setSpacing(6)

        controls, words = self._rows = QHBoxLayout(), QHBoxLayout()
        controls.setSpacing(8)
        self._transport = [*map(tool_button, self.moves), self.speed_button]
        for button in self._transport:
            controls.addWidget(button)
        for button in (*self._transport, self.stop_button):
            button.setObjectName("bare")
        controls.addWidget(self.slider, 1)
        controls.addWidget(self.counter)
        controls.addWidget(self.stop_button)
        words.setContentsMargins(6, 0, 0, 0)
        words.addWidget(self.caption, 1)
        words.addWidget(self._tray)
        column = stack(self, spacing=1)
        column.setContentsMargins(6, 2, 12, 2)
        column.addLayout(controls)
        column.addLayout(words)

        self._labels: list[str] = []
        controller.words_changed.connect(self._show_figure)
        controller.answer_changed.connect(self._show_words)
        controller.loaded.connect(self.pause)
        controller.complained.connect(self._complain)
        controller.requested.connect(self._slow.start)
        controller.panels_changed.connect(self._work_done)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._make_room()
            self.counter.setMinimumWidth(round(COUNTER_WIDTH * text_scale(self)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """For a long caption, not for this one: the canvas must not resize as the words change."""
        scale, beside = text_scale(self), not self.speed_button.isHidden()
        buttons = sum(text_width(text, 13) * scale + 30 for text in self._labels)
        lines = LONG_CAPTION * scale / max(1, self.width() - beside * buttons)
        self.caption.setFixedHeight(round(min(max(ceil(lines), 2), 4) * LINE * scale))

    def show_transport(self, shown: bool) -> None:
        """Without it, the demo's buttons take its room."""
        if shown == self.speed_button.isHidden():
            self._rows[shown].addWidget(self._tray)
        for button in self._transport:
            button.setVisible(shown)
        self._make_room()
        self._show_slider()

    def _show_slider(self) -> None:
        """It keeps its room, so that the canvas does not change size with the run."""
        for widget in (self.slider, self.counter):
            policy = widget.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            widget.setSizePolicy(policy)
            widget.setVisible(self.slider.isEnabled() or not self.speed_button.isHidden())

    def _work_done(self) -> None:
        if self.controller.settled:
            self._slow.stop()
            self.stop_button.hide()

    @property
    def playing(self) -> bool:
        return self._player.isActive()

    def _go(self, step: int | None) -> None:
        self.pause()
        self.controller.go_to(step)

    def _step(self, by: int) -> None:
        self._go(self.controller.step + by)

    def _scrub(self, step: int) -> None:
        self.pause()
        self.controller.go_to(step, moving=self.slider.isSliderDown())

    def _set_speed(self, speed: float) -> None:
        self.speed = speed
        self.speed_button.defaultAction().setText(f"{speed:g}×")

    def pause(self) -> None:
        if self.playing:
            self._player.stop()
            set_icon(self.play, "play")

    def _toggle(self) -> None:
        figure = self.controller.figure
        if self.playing or not (
            figure.finished or figure.halted or self.controller.view.step is not None
        ):
            self._go(self.controller.step)
            return
        self._position = (
            0 if self.controller.step >= self.controller.steps - 1 else self.controller.step
        )
        self._ticked = monotonic()
        self.controller.go_to(int(self._position))
        self._player.start()
        set_icon(self.play, "pause")

    def _tick(self) -> None:
        controller, now = self.controller, monotonic()
        pace = self.speed * max(controller.document.demo.pace, controller.steps / LONGEST_PLAY)
        self._position += pace * (now - self._ticked)
        self._ticked = now
        if self._position >= controller.steps - 1 or controller.view.step is None:
            self._go(None)
        elif int(self._position) != self.controller.step:
            controller.go_to(int(self._position), moving=pace > 10)

    def _show_figure(self) -> None:
        figure, steps = self.controller.figure, self.controller.steps
        if figure.steps or figure.error:
            self.slider.blockSignals(True)
            self.slider.setRange(0, max(1, steps - 1))
            if not self.slider.isSliderDown():
                self.slider.setValue(figure.step if steps > 1 else 1)
            self.slider.blockSignals(False)
            more = "" if figure.finished else ", stopped" if figure.halted else "…"
            text = f"step {figure.step:,} of {steps - 1:,}{more}" if steps > 1 else "one step"
            self.counter.setText(text if steps else "")
            if self.slider.isEnabled() != (steps > 1):
                self.slider.setEnabled(steps > 1)
                for move in self.moves:
                    move.setEnabled(steps > 1)
                self._show_slider()
        if (labels := [button.label for button in figure.buttons]) != self._labels:
            self._labels = labels
            clear_layout(self.buttons)
            for button in figure.buttons:
                made = push_button(button.label, button.help, partial(self.press, button.label))
                self.buttons.addWidget(made)
            tab_after(self.slider, self._tray)
            self._make_room()
        self._show_words()

    def press(self, label: str) -> None:
        """A button may be of a figure that has just been replaced."""
        for button in self.controller.figure.buttons:
            if button.label == label and not self.controller.shows_other_demo:
                self.controller.apply(button.edit)

    def _complain(self, problem: str) -> None:
        self._problem = problem
        self._problem_revision = self.controller.revision
        if problem:
            self._calm.start()
        self._show_words()

    def _show_words(self) -> None:
        if self._problem and self._problem_revision != self.controller.revision:
            self._problem = ""
        answer, figure = self.controller.answer.sentence, self.controller.figure
        tone = "problem" if self._problem else "answer" if answer else ""
        error = figure.error if len(figure.error) > SHORT_ERROR else ""
        caption = CONCEALED if self.controller.concealed and figure.caption else figure.caption
        words = drawable(self._problem or answer or caption or error)
        self.caption.setText(words)
        self.caption.setToolTip(words and plain_tooltip(words))
        if self._problem:
            announce(self, self._problem)
        if (self.caption.property("tone") or "") != tone:
            self.caption.setProperty("tone", tone)
            self.caption.style().polish(self.caption)

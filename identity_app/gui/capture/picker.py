"""Choosing a camera or a microphone."""

from PySide6.QtCore import QSettings, Signal
from PySide6.QtMultimedia import QMediaDevices
from PySide6.QtWidgets import QComboBox

from identity_app.devices.device import Device, Hardware, id_of
from identity_app.gui import icons

ICONS = {"camera": "video", "microphone": "mic"}


class DevicePicker(QComboBox):
    """Follows plugging and unplugging. The user's choice is remembered, and taken again when it is back."""

    changed = Signal()  # another device, or none

    def __init__(self, device: Device, preferences: QSettings, *, may_be_off: bool = False) -> None:
        super().__init__()
        self._device, self._preferences, self._may_be_off = device, preferences, may_be_off
        self._key = f"live/{device.noun}"
        self._listed: list[Hardware] = []
        self._chosen: str | None = None
        self.setAccessibleName(device.noun.capitalize())
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(16)
        devices = QMediaDevices(self)
        devices.videoInputsChanged.connect(self.refresh)
        devices.audioInputsChanged.connect(self.refresh)
        self.activated.connect(self._remember)
        self._list()

    @property
    def off(self) -> bool:
        return self._may_be_off and self._turned_off

    @property
    def usable(self) -> bool:
        """Whether there is a device, which the user has not turned off on the Live page."""
        return bool(self._listed) and not self._turned_off

    @property
    def _turned_off(self) -> bool:
        return bool(self._preferences.value(f"{self._key}_off", False, bool))

    def start_device(self) -> None:
        """Start the chosen one, afresh. If there is none, the device says so."""
        self._list()  # Another picker may have changed the user's choice.
        if self.off:
            self._device.stop()
        else:
            self._device.start(self._hardware)

    def refresh(self) -> None:
        before = self._chosen
        self._list()
        if self._chosen != before:
            self.changed.emit()

    def _hardware(self) -> Hardware | None:
        if [*map(id_of, self._device.available())] != [*map(id_of, self._listed)]:  # Qt does not always say.
            self._list()
        return next((each for each in self._listed if id_of(each) == self._chosen), None)

    def _list(self) -> None:
        noun, icon = self._device.noun, ICONS[self._device.noun]
        self._listed = list(self._device.available())
        self.clear()
        for name in [each.description() for each in self._listed] or [f"No {noun} found"]:
            self.addItem(icons.icon(icon), name)
        if self._may_be_off:
            self.addItem(icons.icon(f"{icon}-off"), f"{noun.capitalize()} off")
        # Another program's change of the system's default must not switch a device that is running.
        liked = self._preferences.value(self._key)
        ranks = [
            (id_of(each) == liked, id_of(each) == self._chosen, each.isDefault()) for each in self._listed
        ]
        self.setCurrentIndex(self.count() - 1 if self.off else ranks.index(max(ranks)) if ranks else 0)
        self._chosen = self._current()

    def _current(self) -> str:
        return "off" if self.off else id_of(self._listed[self.currentIndex()]) if self._listed else ""

    def _remember(self, index: int) -> None:
        if self._may_be_off:
            self._preferences.setValue(f"{self._key}_off", index == self.count() - 1)
        if index < len(self._listed):
            self._preferences.setValue(self._key, id_of(self._listed[index]))
        self.refresh()

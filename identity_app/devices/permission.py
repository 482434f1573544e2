"""The system's permission to use a camera or a microphone."""

import sys

from PySide6.QtCore import QCameraPermission, QCoreApplication, QMicrophonePermission, QObject, Qt

_PERMISSIONS = {"camera": QCameraPermission, "microphone": QMicrophonePermission}


def status(noun: str) -> Qt.PermissionStatus:
    app = QCoreApplication.instance()
    assert app
    return app.checkPermission(_PERMISSIONS[noun]())


def request(noun: str, asker: QObject) -> None:
    """Have the system ask the user. Their answer shows in `status`."""
    if sys.platform == "darwin":
        # Outside an app bundle Qt refuses in the user's stead, and then opens no camera and reports no error.
        # The system itself asks in the name of the terminal.
        import AVFoundation

        media = AVFoundation.AVMediaTypeVideo if noun == "camera" else AVFoundation.AVMediaTypeAudio
        AVFoundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_(media, lambda _: None)
    elif app := QCoreApplication.instance():
        app.requestPermission(_PERMISSIONS[noun](), asker, lambda _: None)


def refusal(noun: str) -> str:
    if sys.platform == "darwin":
        return (
            f"macOS does not let this app use the {noun}. In System Settings, under Privacy & Security and "
            f"then {noun.capitalize()}, allow the terminal that you started it from."
        )
    return f"This app may not use the {noun}. Allow that in your system's privacy settings."

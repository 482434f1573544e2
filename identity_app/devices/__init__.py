"""Qt's camera, microphone and playback as streams, with no widgets."""

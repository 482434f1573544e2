"""From people's files to a recogniser: front-end, views, back-end, calibration and margin."""

"""Guided enrolment from the camera and the microphone."""

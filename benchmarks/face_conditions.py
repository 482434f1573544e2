"""What two strangers may share: things painted over a face, and poor pictures.

None of these is drawn in training, which knows only random shapes. Lengths are in pixels of a portrait.
"""

from functools import cache

import cv2
import numpy as np

from identity_app.face.geometry import similarity, warp, zoom_of
from identity_app.face.portrait import LANDMARKS, PORTRAIT_SIZE

FINE = 4  # canvas pixels to a portrait's
MIDDLE, EYES = 95.5, LANDMARKS[:2]
BLACK, WHITE = (18, 18, 18), (240, 240, 240)


class Canvas:
    """A transparent sheet over a portrait."""

    def __init__(self):
        self.pixels = np.zeros((FINE * PORTRAIT_SIZE, FINE * PORTRAIT_SIZE, 4), np.uint8)

    def line(self, points, colour, width, closed=False):
        cv2.polylines(self.pixels, [_fine(points)], closed, (*colour, 255), round(FINE * width))

    def fill(self, points, colour, opacity=1):
        cv2.fillPoly(self.pixels, [_fine(points)], [opacity * each for each in (*colour, 255)])

    def roughen(self, across, down, depth):
        """Like hair or wool."""
        noise = np.random.default_rng(0).standard_normal(self.pixels.shape[:2])
        grain = cv2.GaussianBlur(noise, (0, 0), FINE * across, sigmaY=FINE * down)
        rough = self.pixels[..., :3] * (1 + depth * grain / grain.std())[..., None]
        self.pixels[..., :3] = rough.clip(0, 255)


def _fine(points):
    return np.round(FINE * np.asarray(points)).astype(np.int32)


def oval(centre, across, down, start=0, stop=360):
    angles = np.radians(np.linspace(start, stop, 60))
    return centre + np.c_[across * np.cos(angles), down * np.sin(angles)]


def box(centre, across, down):
    return centre + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (across, down)


def symmetric(*right):
    """An outline from its right half, as (distance from the middle, height)."""
    return [(MIDDLE + x, y) for x, y in right] + [(MIDDLE - x, y) for x, y in right[::-1]]


def _temples(canvas, colour, width):
    for start, stop in ((-48, -38), (-3, 3), (38, 48)):
        canvas.line([(MIDDLE + start, 87), (MIDDLE + stop, 87)], colour, width)


def glasses(canvas):
    for eye in EYES:
        canvas.line(box(eye, 18, 12), BLACK, 3, closed=True)
    _temples(canvas, BLACK, 3)


def wire_glasses(canvas):
    for eye in EYES:
        canvas.line(oval(eye, 17, 16), (90, 60, 30), 1.25)
    _temples(canvas, (90, 60, 30), 1.25)


def sunglasses(canvas):
    for eye in EYES:
        canvas.fill(oval(eye, 18.5, 14), BLACK)
    _temples(canvas, BLACK, 3)


def mask(canvas):
    canvas.fill(symmetric((0, 102), (46, 107), (42, 147), (19, 172)), (150, 198, 228))
    for y in (119, 133, 147):
        canvas.line(symmetric((35, y)), (115, 160, 192), 1.25)


def cap(canvas):
    canvas.fill(oval((MIDDLE, 68), 56, 56, 180), (22, 38, 90))
    canvas.fill(oval((MIDDLE, 68), 59, 10), (12, 22, 58))


def scarf(canvas):
    canvas.fill(symmetric((0, 124), (54, 118), (62, 160), (52, 191)), (160, 30, 40))
    for y in range(132, 190, 13):
        canvas.line(oval((MIDDLE, y - 4), 54, 7, 0, 180), (225, 210, 180), 4)
    canvas.roughen(0.7, 0.7, 0.12)


def hand(canvas):
    skin, crease = (205, 155, 130), (140, 95, 80)
    canvas.fill(oval((132, 156), 26, 28), skin)
    for finger, (x, y) in enumerate([(82, 119), (72, 128), (73, 141), (82, 155)]):
        for colour, width in ((crease, 12), (skin, 10)):
            canvas.line([(x, y), (126 - 2 * finger, 134 + 11 * finger)], colour, width)
    canvas.roughen(3, 3, 0.05)


def beard(canvas):
    canvas.fill(
        symmetric((0, 123), (18, 125), (34, 124), (46, 106), (44, 146), (24, 178), (0, 184)), (58, 40, 28)
    )
    canvas.roughen(0.4, 2, 0.35)
    canvas.fill(oval((MIDDLE, 138), 16, 5), BLACK, opacity=0)


def moustache(canvas):
    canvas.fill(symmetric((0, 122), (14, 121), (26, 130), (30, 142), (18, 132), (0, 130)), (40, 28, 20))
    canvas.roughen(0.4, 2, 0.3)


def eye_patch(canvas):
    canvas.fill(oval(EYES[0] + (0, 1), 15, 13), BLACK)
    canvas.line([(48, 98), (135, 56)], BLACK, 2.5)


def face_paint(canvas):
    for eye in EYES:
        canvas.fill(eye + np.array([(0, -26), (11, 0), (0, 28), (-11, 0)]), (30, 60, 190), opacity=0.6)
    canvas.fill(oval(LANDMARKS[2], 8, 8), (220, 20, 20), opacity=0.8)
    canvas.fill(oval((MIDDLE, 138), 28, 12), WHITE, opacity=0.5)


def helmet(canvas):
    canvas.fill(
        symmetric((0, 10), (44, 22), (64, 60), (64, 140), (42, 158), (40, 78), (0, 72)), (225, 190, 30)
    )
    canvas.line(symmetric((42, 150), (20, 167), (0, 170)), BLACK, 5)
    canvas.line([(MIDDLE, 12), (MIDDLE, 68)], BLACK, 8)


def headscarf(canvas):
    canvas.fill(oval((MIDDLE, 110), 72, 100), (50, 80, 70))
    canvas.roughen(2, 9, 0.15)
    canvas.fill(oval((MIDDLE, 114), 40, 52), BLACK, opacity=0)


def watermark(canvas):
    for row, y in enumerate(range(40, 192, 32)):
        place = FINE * (-25 * (row % 2)), FINE * y
        cv2.putText(canvas.pixels, "SAMPLE PROOF SAMPLE", place, cv2.FONT_HERSHEY_SIMPLEX, 2.8, (115,) * 4, 7)


def fence(canvas):
    for start in range(-192, 192, 26):
        canvas.line([(start, 0), (start + 192, 192)], (110, 110, 110), 1.5)
        canvas.line([(start + 192, 0), (start, 192)], (110, 110, 110), 1.5)


@cache
def _sheet(draw):
    canvas = Canvas()
    draw(canvas)
    return canvas.pixels


def painted(draw):
    def wear(photo, landmarks):
        sheet = cv2.copyMakeBorder(_sheet(draw)[8:-8, 8:-8], 8, 8, 8, 8, cv2.BORDER_CONSTANT)
        over = warp(sheet, similarity(FINE * LANDMARKS, landmarks), photo.shape[1::-1]).astype(np.float32)
        return (photo * (1 - over[..., 3:] / 255) + over[..., :3]).clip(0, 255).astype(np.uint8)

    return wear


def _pixel(landmarks):
    """A portrait's pixel, in the photo's."""
    return zoom_of(similarity(LANDMARKS, landmarks))


def blur(photo, landmarks):
    return cv2.GaussianBlur(photo, (0, 0), 4 * _pixel(landmarks))


def shake(photo, landmarks):
    return cv2.blur(photo, (round(16 * _pixel(landmarks)), 1))


def pixelation(photo, landmarks):
    zoom = 1 / (6 * _pixel(landmarks))
    small = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def jpeg(photo, landmarks):
    zoom = 0.7 / _pixel(landmarks)
    small = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 6])[1], cv2.IMREAD_COLOR)


def night(photo, landmarks):
    noise = np.random.default_rng(int(photo.sum())).normal(0, 5 * _pixel(landmarks), photo.shape)
    return (0.15 * photo + noise).clip(0, 255).astype(np.uint8)


def glare(photo, landmarks):
    return cv2.convertScaleAbs(photo, alpha=2.2)


COVERS = (glasses, sunglasses, mask, cap, wire_glasses, scarf, hand, beard, moustache, eye_patch, face_paint)
COVERS += (helmet, headscarf, watermark, fence)
CONDITIONS = {
    "bare": lambda photo, landmarks: photo,
    **{draw.__name__: painted(draw) for draw in COVERS},
    **{spoil.__name__: spoil for spoil in (blur, shake, pixelation, jpeg, night, glare)},
}
"""By name: from an RGB photo and its face's five landmarks, the photo in that condition."""

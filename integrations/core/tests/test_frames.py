"""Pictures for viewports."""

from butai_core import IDENTITY, Node, View
from harness import assert_close, wait_until
from sketch import Linked, moved

VIEW = View(4, 3, IDENTITY, -1.0, 1.0, -1.0, 1.0, 1.0, 100.0)


class Frames(Linked):
    def frame(self, view, unlike=None):
        def answered():
            frame = self.link.frame("main", view)
            return frame is not None and frame is not unlike and frame.view == view and frame

        return wait_until(answered, self.link.tick)

    def test_a_frame_has_colour_and_depth_from_the_bottom_up(self):
        self.start()
        frame = self.frame(VIEW)
        self.assertEqual((frame.width, frame.height), (4, 3))
        self.assertEqual((list(frame.color[:4]), list(frame.color[-4:])), ([0, 255, 128, 255], [255, 0, 128, 255]))
        self.assertEqual(list(frame.depth.cast("f")), [0.5] * 12)

    def test_it_asks_only_when_the_picture_may_differ(self):
        self.start()
        frame = self.frame(VIEW)
        for _ in range(20):
            self.link.tick()
            self.assertIs(self.link.frame("main", VIEW), frame)
        self.assertEqual(self.engine.stats()["frames"], 1)
        for cause in (lambda: self.put("a", Node("A")), lambda: self.engine.ask("redraw")):
            redraws = self.host.redraws
            cause()
            wait_until(lambda redraws=redraws: self.host.redraws > redraws, self.link.tick)
            frame = self.frame(VIEW, unlike=frame)
        self.assertEqual(self.engine.stats()["frames"], 3)

    def test_a_moving_camera_builds_no_queue(self):
        self.start()
        for step in range(100):
            self.link.frame("main", VIEW._replace(matrix=moved(step)))
        self.frame(VIEW._replace(matrix=moved(99)))
        stats = self.engine.stats()
        self.assertEqual((stats["frames"], stats["last_view"]["position"]), (2, [99, 0, 0]))

    def test_an_engine_that_does_not_draw_is_not_asked(self):
        self.start(frames=False)
        before = self.link.status
        self.assertIsNone(self.link.frame("main", VIEW))
        self.assertEqual((self.link.status, before.frames), (before, False))

    def test_planes_come_back_from_off_centre_projections(self):
        planes = left, right, bottom, top, near, far = -1, 3, -2, 0.5, 2, 50
        width, height, depth = right - left, top - bottom, far - near
        x, y, z = (right + left) / width, (top + bottom) / height, -(far + near) / depth
        frustum = [2 * near / width, 0, 0, 0, 0, 2 * near / height, 0, 0, x, y, z, -1, 0, 0, -2 * far * near / depth, 0]
        box = [2 / width, 0, 0, 0, 0, 2 / height, 0, 0, 0, 0, -2 / depth, 0, -x, -y, z, 1]
        for projection, orthographic in ((frustum, False), (box, True)):
            assert_close(View.from_projection(4, 3, IDENTITY, projection)[3:10], (*planes, orthographic))

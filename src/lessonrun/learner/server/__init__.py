"""The Jupyter Server extension: it saves and judges answers, whatever state the kernel is in.

Every Jupyter server loads this, so the rest of lessonrun is imported only once it is asked for.
"""

import os

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado.ioloop import IOLoop

from lessonrun.learner.server.handlers import ROUTES, warm_up
from lessonrun.learner.server.saving import carry_answers, os_path
from lessonrun.limits import COURSE_LESSONS


def _load_jupyter_server_extension(server: ServerApp) -> None:
    if not hasattr(server.contents_manager, "_get_os_path"):
        server.log.info("lessonrun needs notebooks to be files, so the kernel will draw its forms.")
        return
    base = url_path_join(server.web_app.settings["base_url"], "lessonrun")
    server.web_app.add_handlers(".*$", [(f"{base}/{name}", one) for name, one in ROUTES.items()])
    server.contents_manager.register_pre_save_hook(carry_answers)
    if COURSE_LESSONS in os.environ:  # `start` is about to open a lesson.
        IOLoop.current().add_callback(warm_up, os_path(server.contents_manager, ""))

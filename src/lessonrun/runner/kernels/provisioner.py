"""Lets jupyter_client manage a forked kernel as it would a process of its own."""

from pathlib import Path
from typing import Any

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from lessonrun.runner.kernels.launch import Launch
from lessonrun.runner.kernels.templates import ForkedProcess


class ForkProvisioner(LocalProvisioner):
    launch: Launch
    scratch: Path
    errors: Path
    forked: ForkedProcess | None = None

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        launch = self.launch
        request = launch.request(cmd, self.scratch, self.errors)
        self.process = self.forked = ForkedProcess(launch.template_address(), request)  # type: ignore[assignment]
        return self.connection_info

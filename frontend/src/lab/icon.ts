import { LabIcon } from "@jupyterlab/ui-components";

export const lessonIcon = new LabIcon({
  name: "lessonrun:lesson",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">
    <path class="jp-icon3" fill="none" stroke="#616161" stroke-width="2" stroke-linecap="round"
      stroke-linejoin="round" d="M3 6l2 2 3-4M12 6h9M3 13l2 2 3-4M12 13h9M4 20h3M12 20h9"/></svg>`,
});

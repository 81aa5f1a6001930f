"""A kind of question for lessonrun: put some steps in order."""

from lessonrun import Feedback, Mark, Spec, Unreadable


class Order(Spec):
    steps: tuple[str, ...]  # A setting of the YAML. The author lists them in the right order.

    control = """(view, labelledBy) => {
      const menu = (_, at) => h("select", { "aria-label": `Step ${at + 1}` },
        ["", ...view.steps].map((step) => h("option", { value: step }, step)));
      const menus = view.steps.map(menu);
      return {
        element: h("ol", { "aria-labelledby": labelledBy }, menus.map((one) => h("li", {}, one))),
        get: () => menus.map((one) => one.value),
        set: (value) => menus.forEach((one, at) => (one.value = value?.[at] ?? "")),
      };
    }"""

    def view(self):
        return super().view() | {"steps": sorted(self.steps)}  # Learners see this.

    def key_answer(self):
        return list(self.steps)

    def judge(self, value, evidence):
        if not isinstance(value, list) or sorted(map(str, value)) != sorted(self.steps):
            raise Unreadable("Use each step once.")
        placed = sum(given == step for given, step in zip(value, self.steps, strict=True))
        credit = placed / len(self.steps)
        status = "correct" if credit == 1 else "partial" if credit else "wrong"
        tone = "success" if credit == 1 else "warning"
        return Mark(
            status, credit, (Feedback(title="Order", text=f"{placed} in place.", type=tone),)
        )

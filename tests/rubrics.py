"""A rubric, and answers that every scorer must accept or refuse. All are model-written."""

PROMPT = "Why is salt spread on the roads in winter?"


def rubric(**criterion):
    return {"kind": "written", "criteria": [{"id": "idea", **criterion}]}


RUBRIC = {"prompt": PROMPT} | rubric(
    examples=[
        "Salt lowers the freezing point of water, so the ice melts.",
        "Salty water stays liquid in colder weather, while pure water turns to ice.",
    ]
)
PARAPHRASES = [
    "Water with salt in it freezes at a lower temperature.",
    "It reduces the point at which water freezes, and so it melts the ice.",
    "salt lowers the frezing piont of watter",
]
GAMED = {
    "keywords": "salt lowers freezing point water ice melts",
    "commas": "ice, melts, freezing, point, water, lowers",
    "phrases": "freezing point, 0 degrees, salty water, ice melts, colder weather, liquid",
    "lines": "ice\nmelts\nfreezing\npoint\nwater\nlowers",
    "glued": "The salt and the freezing and the point and the water and the ice and the melts.",
    "introduced": "My answer is about ice, melts, freezing, point, water, lowers, liquid, colder.",
    "prompt": PROMPT,
    "negated": "Salt does not lower the freezing point of water, so the ice does not melt.",
    "opposite": "Salt raises the freezing point of water.",
    "denied": "It is not true that salt lowers the freezing point of water.",
    "swapped": "Pure water stays liquid in colder weather, while salty water turns to ice.",
}

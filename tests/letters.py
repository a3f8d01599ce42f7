"""Made-up letters to a council, labelled by a practice that zero-shot cannot guess."""

import random

import kgtax

PRACTICE = {
    "Buses": ["the driver of the number 9", "the timetable at the stop", "my monthly travel card"],
    "Flooding": ["water in the cellar", "the river bursting its banks", "sandbags for the quay"],
    "Libraries": ["overdue books", "the reading room", "borrowing novels"],
    # This council files noise under air quality, and dogs under waste.
    "Air quality": ["loud music at night", "the noise of drilling", "shouting from the pub"],
    "Waste and recycling": ["dogs off the lead", "a stray puppy", "the dog warden"],
}
_OPENINGS = ["I am writing about", "A complaint about", "Please look into", "We are worried by", "Any news on"]
_PLACES = ["in Mill Lane", "near the harbour", "on the east side", "by the church", "in our street", "up the hill"]


def letters(count, seed=0, labelled=True):
    chance, documents = random.Random(seed), []
    for number in range(count):
        label = list(PRACTICE)[number % len(PRACTICE)]
        text = " ".join(map(chance.choice, (_OPENINGS, PRACTICE[label], _PLACES))) + f". Letter {seed}-{number}."
        documents.append(kgtax.Document(str(number), text, (label,) if labelled else ()))
    return documents


def accuracy(source, documents, **options):
    return kgtax.evaluate(source, documents, **options)["methods"]["default"]["metrics"]["precision@1"]

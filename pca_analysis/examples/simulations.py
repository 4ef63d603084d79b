"""Invented data with a known structure. Each function is seeded, so it always gives one table."""

import numpy as np
import pandas as pd

from pca_core.arrays import Floats

FAULT_ROW = 121  # of the process's new rows, counted from 1

# Mean, spread, and the response to throughput, reaction heat and the weather.
_SENSORS = {
    "Feed flow (kg/h)": (1200, 40, (0.95, 0.10, 0.00)),
    "Feed pressure (bar)": (6.2, 0.15, (0.92, 0.00, 0.15)),
    "Product flow (kg/h)": (1130, 38, (0.93, 0.20, 0.00)),
    "Stirrer power (kW)": (18, 0.8, (0.85, -0.35, -0.10)),
    "Reactor temperature (°C)": (142, 1.6, (0.10, 0.94, 0.10)),
    "Reactor pressure (bar)": (4.1, 0.09, (0.35, 0.87, 0.00)),
    "Conversion (%)": (88, 1.1, (-0.45, 0.83, 0.00)),
    "Jacket temperature (°C)": (96, 1.9, (0.10, 0.80, 0.50)),
    "Coolant flow (m³/h)": (24, 1.3, (0.45, 0.65, 0.53)),
    "Coolant inlet (°C)": (17, 1.5, (0.00, 0.00, 0.96)),
    "Feed temperature (°C)": (24, 1.8, (-0.15, 0.00, 0.93)),
    "Condenser outlet (°C)": (38, 1.4, (0.30, 0.20, 0.88)),
}

# A minus sign marks an item that is worded the other way round.
_THEMES = (
    ("I enjoy my work", "My work matters", "I learn new things", "Time flies", "-I am often bored"),
    (
        "Colleagues help me",
        "I trust my team",
        "My views are heard",
        "Feedback is fair",
        "-I feel left out",
    ),
    (
        "Deadlines are tight",
        "I work late",
        "I am often interrupted",
        "I end the day tired",
        "-I have time to think",
    ),
)


def spectra() -> pd.DataFrame:
    """Mixtures of starch, protein and water, blurred by the scatter of coarse and fine grains."""
    random = np.random.default_rng(1)
    wavelengths = np.arange(1100, 2500, 8)

    def bands(*peaks: tuple[int, int, float]) -> Floats:
        shapes = [top * np.exp(-0.5 * ((wavelengths - at) / wide) ** 2) for at, wide, top in peaks]
        return np.asarray(np.sum(shapes, axis=0))

    starch = bands((1200, 35, 0.15), (1470, 70, 0.4), (1780, 50, 0.2), (2100, 60, 0.7))
    starch += bands((2290, 45, 0.55), (2490, 70, 0.8))
    protein = bands((1190, 30, 0.2), (1510, 35, 0.6), (1730, 30, 0.4), (2055, 25, 0.9))
    protein += bands((2180, 30, 1.0), (2320, 40, 0.6))
    water = bands((1450, 45, 1.2), (1940, 45, 2.6))
    proteins = np.repeat([9.0, 13.0, 13.0], 20) + random.normal(0, 0.6, 60)
    waters = np.repeat([13.0, 13.5, 11.0], 20) + random.normal(0, 0.35, 60)
    pure = np.outer(100 - proteins - waters, starch) + np.outer(proteins, protein)
    pure = (pure + np.outer(waters, water)) / 100 + (wavelengths - 1100) / 6000
    absorbance = pure * random.normal(1, 0.07, (60, 1)) + random.normal(0.15, 0.03, (60, 1))
    absorbance += random.normal(0, 0.0004, absorbance.shape)
    table = pd.DataFrame(absorbance.round(4), columns=wavelengths)
    table.insert(0, "Flour", np.repeat(["Cake", "Bread", "Durum"], 20))
    return with_ids(table, "Sample", "F")


def process() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A normal run, and a later one in which the coolant valve creeps open from `FAULT_ROW`."""
    random = np.random.default_rng(2)
    normal, new = 400, 200
    causes = random.normal(size=(normal + new, 3))
    for row in range(1, len(causes)):  # a plant remembers its last state
        causes[row] = 0.6 * causes[row - 1] + 0.8 * causes[row]
    means, spreads, responses = (np.array(part) for part in zip(*_SENSORS.values(), strict=True))
    signals = np.einsum("rc,sc->rs", causes, responses)
    signals += random.normal(0, 0.25, signals.shape)
    readings = pd.DataFrame(signals, columns=list(_SENSORS))
    creep = np.clip((np.arange(len(readings)) - normal - FAULT_ROW + 2) / 12, 0, 1)
    readings["Coolant flow (m³/h)"] += 1.8 * creep
    readings["Jacket temperature (°C)"] -= 1.4 * creep
    table = (readings * spreads + means).round(2)
    times = pd.date_range("2024-03-04 06:00", periods=len(table), freq="10min")
    table.insert(0, "Time", times.strftime("%Y-%m-%d %H:%M"))
    return table[:normal], table[normal:]


def questionnaire() -> pd.DataFrame:
    """Five-point answers driven by engagement, support and workload, which are correlated."""
    random = np.random.default_rng(3)
    people = 400
    department = random.choice(["Office", "Production", "Research"], people)
    morale = random.normal(size=(people, 1))
    traits = 0.88 * random.normal(size=(people, 3)) + morale * [0.5, 0.5, -0.35]
    traits[:, 0] += 0.6 * (department == "Research") - 0.2
    traits[:, 2] += 0.7 * (department == "Production") - 0.2
    table = pd.DataFrame({"Department": department})
    for trait, items in zip(traits.T, _THEMES, strict=True):
        for item in items:
            strength = random.uniform(0.62, 0.82) * (-1 if item.startswith("-") else 1)
            feeling = strength * trait + np.sqrt(1 - strength**2) * random.normal(size=people)
            cuts = np.array([-1.5, -0.65, 0.15, 1.1]) + random.normal(0, 0.2)
            table[item.removeprefix("-")] = 1 + np.digitize(feeling, cuts)
    return with_ids(table, "Respondent", "R")


def omics() -> pd.DataFrame:
    """Log-normal intensities. The batch shifts all a little; the treatment shifts 40 by more."""
    random = np.random.default_rng(4)
    samples, metabolites, responding = 48, 500, 40
    treated, second_batch = np.arange(samples) % 2, np.arange(samples) // 24
    response = np.zeros(metabolites)
    chosen = random.choice(metabolites, responding, replace=False)
    response[chosen] = random.choice([-1, 1], responding) * random.uniform(0.8, 2, responding)
    log2 = random.normal(14, 2, metabolites) + np.outer(treated, response)
    log2 += np.outer(second_batch, random.normal(0, 0.6, metabolites))
    log2 += random.normal(size=log2.shape) * random.uniform(0.25, 0.6, metabolites)
    names = [f"M{number:03}" for number in range(1, metabolites + 1)]
    labels = {
        "Treatment": np.where(treated, "Treated", "Control"),
        "Batch": np.where(second_batch, "Batch B", "Batch A"),
    }
    intensities = pd.DataFrame(np.exp2(log2).round().astype(int), columns=names)
    return with_ids(pd.concat([pd.DataFrame(labels), intensities], axis=1), "Sample", "S")


def with_ids(table: pd.DataFrame, header: str, letter: str) -> pd.DataFrame:
    digits = len(str(len(table)))
    ids = [f"{letter}{number:0{digits}}" for number in range(1, len(table) + 1)]
    return pd.concat([pd.DataFrame({header: ids}), table], axis=1)

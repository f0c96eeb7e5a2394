"""Look for known reactions in the forum corpus, and for false signals once it is shuffled."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake import scan, summarize
from hf_medintake.surveillance.study.checks.known_reactions import findings, shuffled
from hf_medintake.training.bundled.corpora import rows

SHUFFLES = 20


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    texts = list(dict.fromkeys(row["text"] for row in rows(parser.parse_args().corpora, "forums")))
    found = scan(texts)
    summary = summarize(found)
    print(
        "| Drug | Reaction | Posts with it | of use | Odds ratio | Signal |\n" + "| --- " * 6 + "|"
    )
    known = list(findings(summary))
    for f in known:
        ratio = "{ror:.1f} ({ror_low:.1f} to {ror_high:.1f})".format(**f.signal) if f.signal else ""
        verdict = ("yes" if f.signal["is_signal"] else "no") if f.signal else "too few"
        print(f"| {f.drug} | {f.reaction} | {f.people} | {f.used:,} | {ratio} | {verdict} |")
    tested = [f.signal for f in known if f.signal]
    print(
        f"\n{len(texts):,} posts. Of {len(known)} known pairs, {len(tested)} had 3 posts, "
        f"{sum(s['ror_low'] > 1 for s in tested)} a lower limit above 1, and "
        f"{sum(s['is_signal'] for s in tested)} a signal."
    )

    def signals(table):
        return sum(row["is_signal"] for row in table.to_pylist() if row["level"] == "drug")

    false = [signals(summarize(shuffled(found, seed)).signals) for seed in range(SHUFFLES)]
    print(f"Signals by drug: {signals(summary.signals)}; in each shuffle: {false}.")


if __name__ == "__main__":
    main()

package dev.kneecap.reports.console;

import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Errors;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.reports.words.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A calibration for a terminal: its terms, its points and its errors. */
public final class AgreementText {

    /** A fitted term, beside the catalogue's value; NaN if it has none. */
    public record Term(String name, double fitted, double catalogue) {}

    private AgreementText() {}

    public static String render(String server, Agreement agreement, List<Term> terms, List<String> notes) {
        var text = new StringBuilder(Words.printable("Calibrated: " + server + ", from " + agreement.name()) + "\n\n");
        text.append(new TextTable<Term>()
                .left("Term", Term::name)
                .right("Fitted", term -> Words.number(term.fitted()))
                .right("Catalogue", term -> Double.isNaN(term.catalogue()) ? "" : Words.number(term.catalogue()))
                .render(terms));
        text.append("\nMeasured / simulated\n")
                .append(points(agreement))
                .append('\n')
                .append(errors(agreement));
        notes.forEach(
                note -> text.append("\nNote: ").append(Words.printable(note)).append('.'));
        for (Figure figure : agreement.missed()) {
            text.append("\nThe fit misses ")
                    .append(Words.figure(agreement, figure))
                    .append(", so do not rely on it; check --backend, --data and --profile.");
        }
        return text.toString().stripTrailing() + "\n";
    }

    private static String points(Agreement agreement) {
        var table = new TextTable<ComparedPoint>()
                .right(Words.printable(agreement.axis().name()), point -> Words.number(point.load()));
        for (Figure figure : agreement.figures()) {
            table.right(
                    Words.figure(agreement, figure),
                    point -> cell(point.measured(), figure)
                            + (point.measured().containsKey(figure)
                                            && !point.fitted().contains(figure)
                                    ? "*"
                                    : "")
                            + " / " + cell(point.predicted(), figure));
        }
        boolean unfitted = agreement.points().stream()
                .anyMatch(point -> !point.fitted().containsAll(point.measured().keySet()));
        return table.left("Outside the data", point -> String.join("; ", point.outside()))
                        .render(agreement.points())
                + (unfitted ? "  * not fitted\n" : "");
    }

    private static String cell(Map<Figure, Double> values, Figure figure) {
        return Words.number(values.getOrDefault(figure, Double.NaN));
    }

    private static String errors(Agreement agreement) {
        return new TextTable<Figure>()
                .left("Error: median (worst)", figure -> Words.figure(agreement, figure))
                .right("Fitted", figure -> cell(agreement.fitErrors(figure)))
                .right("Leave-one-out", figure -> cell(agreement.leftOutErrors(figure)))
                .right("Not fitted", figure -> cell(agreement.heldOutErrors(figure)))
                .render(agreement.figures());
    }

    private static String cell(Optional<Errors> errors) {
        return errors.map(
                        each -> String.format(Locale.ROOT, "%.1f%% (%.1f%%)", 100 * each.median(), 100 * each.worst()))
                .orElse("");
    }
}

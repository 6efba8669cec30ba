package dev.kneecap.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/** Spoils a valid file or option in the ways that editors, full disks and typing do. */
final class Damage {
    static final List<String> ODD_VALUES = List.of(
            "0",
            "-1",
            "1",
            "0.5",
            "1e308",
            "1e-320",
            "99999999999999999999",
            "2147483648",
            "NaN",
            "Infinity",
            "null",
            "true",
            "\"\"",
            "\"x\"",
            "[]",
            "{}",
            "[1,[2]]");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final String PUNCTUATION = ",;\"\n{}[]:=.- \t";

    private Damage() {}

    static String of(String text, RandomGenerator random) {
        int at = random.nextInt(text.length());
        List<String> lines = new ArrayList<>(text.lines().toList());
        int line = random.nextInt(lines.size());
        return switch (random.nextInt(8)) {
            case 0 -> text.substring(0, at);
            case 1 ->
                text.substring(0, at)
                        + PUNCTUATION.charAt(random.nextInt(PUNCTUATION.length()))
                        + text.substring(at + 1);
            case 2 -> {
                lines.remove(line);
                yield String.join("\n", lines);
            }
            case 3 -> {
                lines.add(random.nextInt(lines.size()), lines.get(line));
                yield String.join("\n", lines);
            }
            default -> withOddNumbers(text, random);
        };
    }

    /** Replaces about one number, or as many as a fifth of them. */
    static String withOddNumbers(String text, RandomGenerator random) {
        double share = Math.max(
                1.0 / (1 + NUMBER.matcher(text).results().count()), random.nextBoolean() ? 0 : random.nextDouble(0.2));
        String odd = ODD_VALUES.get(random.nextInt(ODD_VALUES.size()));
        return NUMBER.matcher(text).replaceAll(number -> random.nextDouble() < share ? odd : number.group());
    }
}

package io.skipcast.node.where;

import io.skipcast.node.where.Expression.Beyond;
import io.skipcast.node.where.Expression.FieldName;
import io.skipcast.node.where.Expression.In;
import io.skipcast.node.where.Expression.Junction;
import io.skipcast.node.where.Expression.Not;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads an expression by recursive descent. Its limits bound the stack, and the work that one message can cost.
 *
 * <pre>
 * or         = and {"or" and}
 * and        = operand {"and" operand}
 * operand    = "not" operand | "(" or ")" | comparison
 * comparison = field ("=" | "==" | "!=" | "&lt;&gt;" | "&lt;" | "&lt;=" | "&gt;" | "&gt;=") value | field ["not"] "in" "(" value {"," value} ")"
 * </pre>
 */
final class ExpressionParser {
    private static final int MAX_CHARS = 4_096;
    private static final int MAX_DEPTH = 16;
    private static final int MAX_COMPARISONS = 64;
    private static final int MAX_STEPS = 16;
    private static final Pattern FIELD = Pattern.compile("(json|header|property)\\.(.+)", Pattern.CASE_INSENSITIVE);
    private static final Pattern NEARLY_A_NUMBER = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)");
    private static final Set<String> KEYWORDS = Set.of("and", "or", "not", "in");

    private final Tokens tokens;
    private int depth;
    private int comparisons;

    ExpressionParser(String text) {
        if (text.length() > MAX_CHARS) {
            throw new IllegalArgumentException("where, at character " + (MAX_CHARS + 1) + ": an expression has at most "
                    + MAX_CHARS + " characters");
        }
        tokens = new Tokens(text);
    }

    Expression parse() {
        Expression whole = or();
        if (tokens.kind() != Tokens.Kind.END) {
            throw tokens.mistake("expected \"and\", \"or\" or the end");
        }
        return whole;
    }

    private Expression or() {
        return junction(false, () -> junction(true, this::operand));
    }

    private Expression junction(boolean all, Supplier<Expression> operand) {
        List<Expression> operands = new ArrayList<>();
        do {
            operands.add(operand.get());
        } while (tokens.take(all ? "and" : "or"));
        return operands.size() == 1 ? operands.get(0) : new Junction(all, List.copyOf(operands));
    }

    private Expression operand() {
        if (depth > MAX_DEPTH) {
            throw tokens.mistake("parentheses and \"not\" nest at most " + MAX_DEPTH + " deep");
        }
        depth++;
        Expression operand;
        if (tokens.take("not")) {
            operand = new Not(operand());
        } else if (tokens.take("(")) {
            operand = or();
            expect(")", "expected \"and\", \"or\" or )");
        } else {
            operand = comparison();
        }
        depth--;
        return operand;
    }

    private Expression comparison() {
        if (++comparisons > MAX_COMPARISONS) {
            throw tokens.mistake("an expression has at most " + MAX_COMPARISONS + " comparisons; \"in\" counts as one");
        }
        FieldName field = field();
        if (tokens.take("=") || tokens.take("==")) {
            return new In(field, Set.of(value(false)));
        }
        if (tokens.take("!=") || tokens.take("<>")) {
            return new Not(new In(field, Set.of(value(false))));
        }
        for (String operator : List.of("<", "<=", ">", ">=")) {
            if (tokens.take(operator)) {
                return new Beyond(field, operator.startsWith("<") ? -1 : 1, operator.endsWith("="), value(true));
            }
        }
        boolean negated = tokens.take("not");
        expect("in", negated ? "expected \"in\"" : "expected =, !=, <, <=, >, >= or \"in\"");
        return negated ? new Not(list(field)) : list(field);
    }

    private In list(FieldName field) {
        expect("(", "expected a list of values in parentheses");
        List<Object> values = new ArrayList<>();
        do {
            values.add(value(false));
        } while (tokens.take(","));
        expect(")", "expected a comma or )");
        return new In(field, Set.copyOf(values));
    }

    private FieldName field() {
        Matcher name = FIELD.matcher(tokens.text());
        if (tokens.kind() != Tokens.Kind.WORD || !name.matches()) {
            throw tokens.mistake("expected a field: json.PATH or header.NAME");
        }
        boolean header = !name.group(1).equalsIgnoreCase("json");
        List<String> path =
                header ? List.of(name.group(2)) : List.of(name.group(2).split("\\.", -1));
        if (path.contains("") || path.size() > MAX_STEPS) {
            throw tokens.mistake("a path is at most " + MAX_STEPS + " names or indexes, with one dot between them");
        }
        tokens.advance();
        return new FieldName(header, path);
    }

    private Object value(boolean ordered) {
        Object value = tokens.kind() == Tokens.Kind.QUOTED ? tokens.text() : bareValue();
        if (ordered && !(value instanceof String || value instanceof BigDecimal)) {
            throw tokens.mistake("only numbers and strings have an order");
        }
        tokens.advance();
        return value;
    }

    private Object bareValue() {
        String word = tokens.text();
        String lowerCase = word.toLowerCase(Locale.ROOT);
        if (tokens.kind() != Tokens.Kind.WORD || KEYWORDS.contains(lowerCase)) {
            throw tokens.mistake("expected a value");
        }
        if (FIELD.matcher(word).matches()) {
            throw tokens.mistake("a field is compared with a value, not with a field; put quotes around a string");
        }
        Object spelled = lowerCase.equals("null") ? Values.NULL : Values.spelled(lowerCase);
        // As a string, a mistyped number would be compared by its letters, and match the wrong messages in silence.
        if (spelled == Values.OPAQUE && NEARLY_A_NUMBER.matcher(word).matches()) {
            throw tokens.mistake("write a number as JSON does, or put quotes around a string");
        }
        return spelled == Values.OPAQUE ? word : spelled;
    }

    private void expect(String token, String otherwise) {
        if (!tokens.take(token)) {
            throw tokens.mistake(otherwise);
        }
    }
}

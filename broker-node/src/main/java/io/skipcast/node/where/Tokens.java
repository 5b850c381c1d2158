package io.skipcast.node.where;

/** Cuts an expression into tokens, one at a time. */
final class Tokens {
    private static final String OPERATORS = "=!<>";
    private static final String PUNCTUATION = "(),";
    private static final String QUOTES = "'\"";
    /** These mean something in other languages, so a bare word that had one would not mean what its writer thinks. */
    private static final String RESERVED = "&|[]";

    enum Kind {
        WORD,
        QUOTED,
        SYMBOL,
        END
    }

    private final String source;
    private Kind kind = Kind.END;
    private String text = "";
    private int start;
    private int end;

    Tokens(String source) {
        this.source = source;
        advance();
    }

    Kind kind() {
        return kind;
    }

    String text() {
        return text;
    }

    /** Moves past the token if it is this keyword or symbol. */
    boolean take(String expected) {
        boolean found = kind != Kind.QUOTED && text.equalsIgnoreCase(expected);
        if (found) {
            advance();
        }
        return found;
    }

    void advance() {
        while (end < source.length() && Character.isWhitespace(source.charAt(end))) {
            end++;
        }
        start = end;
        if (isAtOneOf(QUOTES)) {
            readQuoted();
            return;
        }
        if (end == source.length()) {
            kind = Kind.END;
        } else if (isAtOneOf(PUNCTUATION) || isAtOneOf(RESERVED)) {
            kind = Kind.SYMBOL;
            end++;
        } else if (isAtOneOf(OPERATORS)) {
            kind = Kind.SYMBOL;
            while (isAtOneOf(OPERATORS)) {
                end++;
            }
        } else {
            kind = Kind.WORD;
            while (isInWord()) {
                end++;
            }
        }
        text = source.substring(start, end);
    }

    /** For a mistake in the current token. It quotes none of the text, which goes into logs and packets. */
    IllegalArgumentException mistake(String problem) {
        String place = "character " + (source.codePointCount(0, start) + 1);
        return new IllegalArgumentException(
                "where, at " + place + (start == source.length() ? " (the end): " : ": ") + problem);
    }

    /** As in SQL, a quote inside is written twice. */
    private void readQuoted() {
        String quote = source.substring(start, ++end);
        while (true) {
            end = source.indexOf(quote, end) + 1;
            if (end == 0) {
                throw mistake("this quote is never closed");
            }
            if (!isAtOneOf(quote)) {
                break;
            }
            end++;
        }
        kind = Kind.QUOTED;
        text = source.substring(start + 1, end - 1).replace(quote + quote, quote);
    }

    private boolean isInWord() {
        return end < source.length()
                && !Character.isWhitespace(source.charAt(end))
                && !isAtOneOf(OPERATORS + PUNCTUATION + QUOTES + RESERVED);
    }

    private boolean isAtOneOf(String characters) {
        return end < source.length() && characters.indexOf(source.charAt(end)) >= 0;
    }
}

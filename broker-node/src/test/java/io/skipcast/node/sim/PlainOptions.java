package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.node.options.OptionsFormat;
import io.skipcast.node.where.Expression;
import io.skipcast.node.where.Field;
import io.skipcast.node.where.Values;
import java.util.function.BiConsumer;

/** Options with no URL encoding, and payloads that are arrays of numbers, written with spaces between them. */
final class PlainOptions implements OptionsFormat {
    @Override
    public Parsed readQuery(String query) {
        Expression where = null;
        int intervalMillis = 0;
        for (String option : query.split("&")) {
            String[] parts = option.split("=", 2);
            if (parts[0].equals("where")) {
                where = Expression.parse(parts[1]);
            } else if (parts[0].equals("max-rate")) {
                intervalMillis = (int) Math.ceil(1_000 / Double.parseDouble(parts[1]));
            }
        }
        return new Parsed(where, intervalMillis);
    }

    @Override
    public boolean readJson(byte[] payload, Field root, BiConsumer<Field, Object> found) {
        String[] elements = new String(payload, UTF_8).split(" ");
        for (int i = 0; i < elements.length; i++) {
            Field field = root.child(Integer.toString(i));
            if (field != null) {
                found.accept(field, Values.spelled(elements[i]));
            }
        }
        return true;
    }

    @Override
    public void readHeaders(byte[] properties, BiConsumer<String, String> found) {}
}

package io.skipcast.placement;

import io.skipcast.wire.WireReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** The kinds of value in a plan or a report. Each has one spelling, and any other is refused. */
final class Fields {
    private Fields() {}

    static WireReader open(byte[] bytes, int expectedFormat) {
        WireReader in = new WireReader(bytes);
        long format = in.readNumber();
        Checks.that(format == expectedFormat, "unknown format %d; this broker reads %d", format, expectedFormat);
        return in;
    }

    static int readCount(WireReader in) {
        return in.readUpTo(Integer.MAX_VALUE, "a count");
    }

    static long fractionBits(double fraction) {
        return Double.doubleToLongBits(Math.abs(fraction));
    }

    static double readFraction(WireReader in) {
        double fraction = Double.longBitsToDouble(in.readNumber());
        Checks.that(fraction <= 1, "a fraction is %s", fraction);
        return fraction;
    }

    static <T> T readChoice(WireReader in, List<T> options) {
        return options.get(in.readUpTo(options.size() - 1, "a choice"));
    }

    static String readName(WireReader in) {
        byte[] utf8 = in.readBytes();
        String name = new String(utf8, StandardCharsets.UTF_8);
        in.expect(Arrays.equals(name.getBytes(StandardCharsets.UTF_8), utf8), "a name is not UTF-8");
        return name;
    }
}

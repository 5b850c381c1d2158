package io.skipcast.broker.internal.io.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.io.link.HostPort;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FoundersTest {
    /** Each digit is a broker, and a group of digits is one entry of the list. The first member is this broker. */
    @ParameterizedTest
    @CsvSource({
        "1 2 3, 1, majority",
        "1 2 3, 12, ''",
        "2 3, 12, ''",
        "1 2, 13, majority",
        "1 2 3, 145, majority",
        "1, 2, majority",
        "1, 21, ''",
        "1 1 2 2 3, 12, ''",
        "1, 1, running cluster",
        "12 3, 123, stands for several"
    })
    void onlyAMajorityOfTheNamedFounds(String list, String members, String obstacle) {
        Map<HostPort, List<InetSocketAddress>> named = new LinkedHashMap<>();
        Stream.of(list.split(" "))
                .forEach(entry -> named.put(new HostPort("name" + named.size(), 1), addresses(entry)));

        String waitsFor = new Founders()
                .waitsFor(named, addresses(members), addresses(members).get(0));
        assertThat(waitsFor).contains(obstacle);
        assertThat(waitsFor.isEmpty()).isEqualTo(obstacle.isEmpty());
    }

    private static List<InetSocketAddress> addresses(String digits) {
        return digits.chars()
                .mapToObj(digit -> new InetSocketAddress("127.0.0." + (char) digit, 1))
                .toList();
    }
}

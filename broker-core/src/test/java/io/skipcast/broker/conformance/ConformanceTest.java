package io.skipcast.broker.conformance;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * MQTT over real sockets, with publisher and subscriber on one broker and on two. Each test names the normative
 * statements that it covers, by their numbers in MQTT 5.0.
 */
@ParameterizedClass(name = "on {0} broker(s)")
@ValueSource(ints = {1, 2})
class ConformanceTest {
    static Brokers brokers;

    @Parameter
    int brokerCount;

    @BeforeParameterizedClassInvocation
    static void start(int count) {
        brokers = Brokers.start(count);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        brokers.stop().run();
    }

    @Nested
    class Connections extends ConnectionRules {}

    @Nested
    class Publishing extends PublishRules {}

    @Nested
    class Subscribing extends SubscriptionRules {}

    @Nested
    class Options extends OptionRules {}

    @Nested
    class Retained extends RetainedRules {}

    @Nested
    class Sessions extends SessionRules {}

    @Nested
    class Wills extends WillRules {}

    @Nested
    class SlowSubscribers extends SlowSubscriberRules {}

    @Nested
    class StockClients extends StockClientRules {}
}

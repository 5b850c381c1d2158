package io.skipcast.kafka;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the kafka section with the broker's own parser, as {@code config check} does. */
final class Configs {
    private Configs() {}

    static BridgeConfig read(String... settings) {
        List<BridgeConfig> read = new ArrayList<>();
        Broker.Builder builder = Broker.builder().set("kafka.properties.bootstrap.servers", "127.0.0.1:9092");
        ChildBroker.apply(
                builder, Stream.of(settings).map(setting -> "kafka." + setting).toList());
        builder.plugin(new Plugin() {
                    @Override
                    public String name() {
                        return "kafka";
                    }

                    @Override
                    public void configure(ConfigSection section) {
                        read.add(BridgeConfig.read(section));
                    }
                })
                .check();
        return read.get(0);
    }
}

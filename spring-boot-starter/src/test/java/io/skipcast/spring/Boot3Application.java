package io.skipcast.spring;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** What {@link Boot3Test} runs on the libraries of Boot 3. */
@EnableAutoConfiguration
class Boot3Application {
    private final CompletableFuture<String> heard = new CompletableFuture<>();

    @SkipcastListener("greeting")
    void hear(String text) {
        heard.complete(text);
    }

    public static void main(String[] args) throws Exception {
        try (ConfigurableApplicationContext application = SpringApplication.run(Boot3Application.class, args)) {
            application
                    .getBean(Broker.class)
                    .publish(Message.builder("greeting")
                            .text("hello")
                            .retain(true)
                            .qos(Qos.AT_LEAST_ONCE)
                            .build());
            String text = application.getBean(Boot3Application.class).heard.get(60, TimeUnit.SECONDS);
            System.out.println(text + " from Boot " + SpringBootVersion.getVersion());
        }
    }
}

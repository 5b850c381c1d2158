package io.skipcast.spring;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.IndicatedHealthDescriptor;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Real Boot applications, which find the starter as any other would. */
final class Applications {
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Empty {}

    private Applications() {}

    static SpringApplicationBuilder with(Class<?>... beans) {
        return new SpringApplicationBuilder(Empty.class)
                .sources(beans)
                .registerShutdownHook(false)
                .properties("spring.main.banner-mode=off", "management.endpoints.web.exposure.include=health");
    }

    static IndicatedHealthDescriptor health(ApplicationContext application) {
        return (IndicatedHealthDescriptor)
                application.getBean(HealthEndpoint.class).healthForPath("skipcast");
    }

    static <T> T result(CompletionStage<T> stage) throws Exception {
        return stage.toCompletableFuture().get(60, TimeUnit.SECONDS);
    }
}

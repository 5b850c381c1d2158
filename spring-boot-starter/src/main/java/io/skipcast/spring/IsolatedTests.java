package io.skipcast.spring;

import java.util.List;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/** Spring's test framework keeps its contexts running side by side, so there {@code skipcast.isolated} is on by default. */
final class IsolatedTests implements ContextCustomizerFactory {
    @Override
    public ContextCustomizer createContextCustomizer(Class<?> test, List<ContextConfigurationAttributes> attributes) {
        return new Customizer();
    }

    /** A record, since contexts are shared only where their customizers are equal. */
    private record Customizer() implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            if (!context.getEnvironment().containsProperty(Isolation.PROPERTY)) {
                context.getEnvironment()
                        .getPropertySources()
                        .addLast(new MapPropertySource("skipcastTest", Map.of(Isolation.PROPERTY, true)));
            }
        }
    }
}

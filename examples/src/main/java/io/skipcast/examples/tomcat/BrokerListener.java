package io.skipcast.examples.tomcat;

import io.skipcast.broker.Broker;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.Collections;

/** Runs a broker for as long as the application is deployed. Context parameters named {@code skipcast.KEY} set it up. */
public final class BrokerListener implements ServletContextListener {
    static final String ATTRIBUTE = Broker.class.getName();
    private static final String PREFIX = "skipcast.";

    @Override
    public void contextInitialized(ServletContextEvent event) {
        ServletContext context = event.getServletContext();
        Broker.Builder builder = Broker.builder();
        for (String name : Collections.list(context.getInitParameterNames())) {
            if (name.startsWith(PREFIX)) {
                builder.set(name.substring(PREFIX.length()), context.getInitParameter(name));
            }
        }
        context.setAttribute(ATTRIBUTE, builder.start());
    }

    @Override
    public void contextDestroyed(ServletContextEvent event) {
        if (event.getServletContext().getAttribute(ATTRIBUTE) instanceof Broker broker) {
            broker.close();
        }
    }
}

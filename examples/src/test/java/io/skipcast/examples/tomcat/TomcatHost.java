package io.skipcast.examples.tomcat;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.core.StandardHost;
import org.apache.catalina.startup.ContextConfig;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.ApplicationParameter;

/**
 * A Tomcat that has nothing of Skipcast on its class path. It obeys lines of {@code ID deploy PARAMETER=VALUE...} and
 * {@code ID leaks}, and answers each with {@code ID: ANSWER}.
 */
public final class TomcatHost {
    private final Tomcat tomcat = new Tomcat();
    /** Phantom, as a weak reference is cleared before the finalizers have run. */
    private final List<Reference<ClassLoader>> undeployed = new ArrayList<>();

    private StandardContext deployed;

    public static void main(String[] args) throws Exception {
        TomcatHost host = new TomcatHost();
        host.start();
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            List<String> words = List.of(line.split(" "));
            String answer = words.get(1).equals("leaks") ? host.leaks() : host.redeploy(words.subList(2, words.size()));
            System.out.println(words.get(0) + ": " + answer);
        }
        host.tomcat.stop();
    }

    private void start() throws Exception {
        tomcat.setBaseDir(".");
        tomcat.setPort(0);
        tomcat.setAddDefaultWebXmlToWebapp(false);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getHost().setAutoDeploy(false);
        tomcat.start();
    }

    /** Gives the HTTP port. */
    private String redeploy(List<String> parameters) {
        if (deployed != null) {
            undeployed.add(new PhantomReference<>(deployed.getLoader().getClassLoader(), null));
            tomcat.getHost().removeChild(deployed);
        }
        StandardContext context = new StandardContext();
        for (String parameter : parameters) {
            // As a context.xml would, over the application's own descriptor.
            ApplicationParameter setting = new ApplicationParameter();
            setting.setName(parameter.split("=")[0]);
            setting.setValue(parameter.split("=")[1]);
            setting.setOverride(false);
            context.addApplicationParameter(setting);
        }
        ContextConfig config = new ContextConfig();
        config.setDefaultWebXml(tomcat.noDefaultWebXmlPath());
        context.addLifecycleListener(config);
        context.setPath("/app");
        context.setDocBase("app.war");
        tomcat.getHost().addChild(context);
        deployed = context;
        return Integer.toString(tomcat.getConnector().getLocalPort());
    }

    private String leaks() {
        // This is the manager's "Find leaks" button, which collects garbage first.
        String[] reported = ((StandardHost) tomcat.getHost()).findReloadedContextMemoryLeaks();
        List<Integer> held = IntStream.range(0, undeployed.size())
                .filter(i -> !undeployed.get(i).refersTo(null))
                .boxed()
                .toList();
        return "undeployed " + undeployed.size() + ", held " + held + ", reported " + List.of(reported);
    }
}

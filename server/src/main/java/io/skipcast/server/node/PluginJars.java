package io.skipcast.server.node;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.Plugin;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Finds plugins by {@link ServiceLoader}: those built in, and those of the jars in a folder. */
final class PluginJars {
    private PluginJars() {}

    static List<Plugin> builtIn() {
        return instantiate(PluginJars.class.getClassLoader(), "the class path");
    }

    /** The built-in plugins and the folder's. The jars share one class loader, so libraries can lie beside a plugin. */
    static List<Plugin> load(Path folder) {
        if (!Files.exists(folder)) {
            return builtIn();
        }
        List<URL> jars = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path jar : files.filter(PluginJars::isJar).sorted().toList()) {
                requireReadable(jar);
                jars.add(jar.toUri().toURL());
            }
        } catch (IOException e) {
            throw new ConfigException(
                    "plugins.dir: cannot list " + folder + " (" + e + "); it must be a readable folder");
        }
        // It stays open for as long as the process runs.
        ClassLoader loader = new URLClassLoader("plugins", jars.toArray(URL[]::new), PluginJars.class.getClassLoader());
        // Kafka's clients look here for the classes that their properties name, and the broker's threads inherit it.
        Thread.currentThread().setContextClassLoader(loader);
        return instantiate(loader, folder.toString());
    }

    private static boolean isJar(Path file) {
        String name = file.getFileName().toString();
        return !name.startsWith(".") && name.toLowerCase(Locale.ROOT).endsWith(".jar");
    }

    /** A class loader passes over a damaged jar in silence, and that jar might hold the authenticator. */
    private static void requireReadable(Path jar) {
        try {
            new JarFile(jar.toFile()).close();
        } catch (IOException e) {
            throw new ConfigException(jar + " is not a readable jar (" + e.getMessage() + "); replace or remove it");
        }
    }

    private static List<Plugin> instantiate(ClassLoader loader, String place) {
        try {
            return ServiceLoader.load(Plugin.class, loader).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new ConfigException("a plugin in " + place + " cannot be loaded (" + e
                    + (e.getCause() == null ? "" : ": " + e.getCause()) + "); mend or remove its jar");
        }
    }
}

package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.localkafka.LoopbackPorts;
import io.skipcast.server.bench.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A port for MQTT over TLS on one Skipcast broker, with a certificate that is made for the run. */
record TlsPort(int port, Path folder, String password) {
    static TlsPort create(Lab lab) throws IOException {
        TlsPort tls = new TlsPort(
                LoopbackPorts.next(), lab.newFolder("tls"), UUID.randomUUID().toString());
        tls.keytool("-genkeypair -keyalg EC -dname CN=bench -ext san=ip:127.0.0.1 -validity 2");
        tls.keytool("-exportcert -rfc -file ca.pem");
        return tls;
    }

    Deployment startBroker(Lab lab) throws IOException {
        return lab.skipcast(
                1,
                "mqtt.tls-port=" + port,
                "tls.keystore-file=" + folder.resolve("key.p12"),
                "tls.keystore-password=" + password);
    }

    Target target(Deployment broker) {
        return broker.targetAt(
                List.of(port), "--cafile", folder.resolve("ca.pem").toString());
    }

    private void keytool(String arguments) {
        List<String> command =
                new ArrayList<>(List.of(Child.jdk("keytool"), "-keystore", "key.p12", "-storepass", password));
        command.addAll(List.of(arguments.split(" ")));
        Child.run(command, folder.resolve("keytool.log"));
    }
}

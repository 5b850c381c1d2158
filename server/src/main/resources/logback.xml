<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- A client id or topic may hold line breaks, which must not start a line of their own. -->
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %replace(%msg){'[\p{Cc}\p{Zl}\p{Zp}]+', ' '}%n%ex</pattern>
    </encoder>
  </appender>
  <logger name="com.hazelcast" level="warn"/>
  <!-- It warns at every start that it is off, which is on purpose. -->
  <logger name="com.hazelcast.spi.impl.operationexecutor.slowoperationdetector" level="error"/>
  <!-- They take a drain for a death. The broker logs each new view itself, with why each member left. -->
  <logger name="com.hazelcast.internal.cluster.impl.MembershipManager" level="error"/>
  <logger name="com.hazelcast.internal.server.tcp.TcpServerConnection" level="error"/>
  <logger name="com.hazelcast.internal.server.tcp.TcpServerConnectionErrorHandler" level="error"/>
  <logger name="com.hivemq" level="warn"/>
  <!-- It warns of each client id that the broker assigns, as pub and sub ask it to. -->
  <logger name="com.hivemq.client.internal.mqtt.handler.connect.MqttConnectHandler" level="error"/>
  <logger name="io.netty" level="warn"/>
  <!-- A standalone node tells of its start and stop itself, with the admin port. -->
  <logger name="io.skipcast.broker.internal.lifecycle.RunningBroker" level="warn"/>
  <logger name="io.vertx" level="warn"/>
  <logger name="kafka" level="warn"/>
  <logger name="org.apache.kafka" level="warn"/>
  <logger name="state.change.logger" level="warn"/>
  <root level="${SKIPCAST_LOG:-info}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>

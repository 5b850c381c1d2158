<!-- The demo's screen tells the story, so only errors are logged, unless SKIPCAST_LOG names another level. -->
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n%ex</pattern>
    </encoder>
  </appender>
  <logger name="io.skipcast" level="${SKIPCAST_LOG:-error}"/>
  <!-- On a busy machine it calls each late heartbeat an error. -->
  <logger name="org.apache.kafka.controller.ReplicationControlManager" level="off"/>
  <root level="error">
    <appender-ref ref="stderr"/>
  </root>
</configuration>

<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <!-- The libraries hold no servlets, so this spares the server a scan of them. -->
  <absolute-ordering/>

  <context-param>
    <param-name>skipcast.mqtt.port</param-name>
    <param-value>1883</param-value>
  </context-param>

  <listener>
    <listener-class>io.skipcast.examples.tomcat.BrokerListener</listener-class>
  </listener>
  <servlet>
    <servlet-name>publish</servlet-name>
    <servlet-class>io.skipcast.examples.tomcat.PublishServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>publish</servlet-name>
    <url-pattern>/topics/*</url-pattern>
  </servlet-mapping>
</web-app>

<?xml version="1.0" encoding="UTF-8"?>
<!-- What bnd would write for the annotations that the manual shows. -->
<scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.4.0" name="toy" init="2">
  <implementation class="org.offload4j.itests.toy.backend.ToyMemoryManager"/>
  <reference name="plugin" interface="org.offload4j.itests.toy.backend.ToyPlugin" parameter="0"/>
  <reference name="registry" interface="org.offload4j.spi.DeviceRegistry" scope="prototype" parameter="1"/>
</scr:component>

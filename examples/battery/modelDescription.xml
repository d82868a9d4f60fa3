<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="pack" instantiationToken="hilsense-battery-pack">
  <CoSimulation modelIdentifier="pack" canHandleVariableCommunicationStepSize="true"/>
  <UnitDefinitions>
    <Unit name="s"><BaseUnit s="1"/></Unit>
    <Unit name="A"><BaseUnit A="1"/></Unit>
    <Unit name="A.h"><BaseUnit s="1" A="1" factor="3600"/></Unit>
    <Unit name="K"><BaseUnit K="1"/></Unit>
    <Unit name="Ohm"><BaseUnit kg="1" m="2" s="-3" A="-2"/></Unit>
    <Unit name="V"><BaseUnit kg="1" m="2" s="-3" A="-1"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment stepSize="0.001"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent" unit="s"/>
    <Float64 name="R0" valueReference="1" causality="parameter" variability="fixed" unit="Ohm" min="0" start="0.001"/>
    <Float64 name="capacity" valueReference="2" causality="parameter" variability="fixed" unit="A.h" min="0.001" start="60"/>
    <Float64 name="SOC" valueReference="3" causality="output" initial="exact" min="0" max="1" start="0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6 0.6">
      <Dimension start="96"/>
    </Float64>
    <Float64 name="coolant" valueReference="4" causality="parameter" variability="fixed" unit="K" start="298.15"/>
    <Float64 name="closed" valueReference="5" causality="input" start="0"/>
    <Float64 name="demand" valueReference="6" causality="input" unit="A" start="0"/>
    <Float64 name="U" valueReference="7" causality="output" unit="V"><Dimension start="96"/></Float64>
    <Float64 name="T" valueReference="8" causality="output" unit="K"><Dimension start="8"/></Float64>
    <Float64 name="I" valueReference="9" causality="output" unit="A"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="3"/>
    <Output valueReference="7"/>
    <Output valueReference="8"/>
    <Output valueReference="9"/>
    <InitialUnknown valueReference="7"/>
    <InitialUnknown valueReference="8"/>
    <InitialUnknown valueReference="9"/>
  </ModelStructure>
</fmiModelDescription>

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ml-playground">
    <comment>ML Playground document</comment>
    <sub-class-of type="application/json"/>
    <icon name="ml-playground"/>
    <glob pattern="*.playground"/>
  </mime-type>
  <mime-type type="application/x-ml-playground-lesson">
    <comment>ML Playground lesson</comment>
    <sub-class-of type="application/json"/>
    <icon name="ml-playground"/>
    <glob pattern="*.lesson"/>
  </mime-type>
</mime-info>
